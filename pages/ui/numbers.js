// A grid of pixel values, each on its own shade. The cells are kept and refilled, which is faster.
export default function ({ parentElement, data }) {
  const add = (parent, tag, className = "") => parent.appendChild(Object.assign(document.createElement(tag), { className }));
  const grid = parentElement.querySelector(".pixels") ?? add(add(parentElement, "div", "scroll"), "div", "pixels");
  if (grid.children.length !== data.values.length) grid.replaceChildren();
  grid.style.setProperty("--columns", data.columns);
  data.values.forEach((value, place) => {
    const cell = grid.children[place] ?? add(grid, "span");
    if (cell.textContent === String(value)) return;
    cell.textContent = value;
    cell.style.cssText = `background:rgb(${value},${value},${value});color:${value > 115 ? "#000" : "#bbb"}`;
  });
}
