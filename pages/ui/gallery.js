// Names come from users' files, so they are only ever set as text.
export default function ({ parentElement, data, setTriggerValue }) {
  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const grid = parentElement.querySelector(".grid") ?? add(parentElement, "div", { className: "grid" });
  const focused = grid.querySelector(":focus")?.dataset.id;
  grid.style.setProperty("--size", `${data.size}px`);
  grid.replaceChildren();
  for (const tile of data.tiles) {
    const cell = add(grid, data.clickable ? "button" : "div", { className: "tile", title: tile.caption });
    cell.style.setProperty("--color", tile.color);
    add(cell, "img", { src: tile.src, alt: "" }).style.imageRendering = tile.rendering;
    add(cell, "span", { className: "caption", textContent: tile.caption });
    if (tile.note) add(cell, "span", { className: "note", textContent: tile.note });
    cell.classList.toggle("picked", "id" in tile && tile.id === data.picked);
    if (data.clickable) {
      cell.dataset.id = tile.id;
      cell.setAttribute("aria-pressed", tile.id === data.picked);
      cell.onclick = () => setTriggerValue("pick", tile.id);
      if (cell.dataset.id === focused) cell.focus({ preventScroll: true });
    }
  }
}
