// A confusion matrix whose cells are buttons. Class names are only ever set as text.
export default function ({ parentElement, data, setTriggerValue }) {
  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const frame = parentElement.querySelector(".frame") ?? add(parentElement, "div", { className: "frame" });
  frame.replaceChildren();
  const table = add(frame, "table");
  const heading = (row, { name, color }, scope) => {
    const cell = add(row, "th", { scope, title: name });
    add(cell, "span", { textContent: name }).className = name.length > 3 ? "long" : "";
    cell.style.setProperty("--color", color);
  };
  const top = add(table, "tr");
  add(top, "td");
  data.classes.forEach((each) => heading(top, each, "col"));
  data.classes.forEach((truth, i) => {
    const row = add(table, "tr");
    heading(row, truth, "row");
    data.classes.forEach((answer, j) => {
      const count = data.counts[i][j];
      const cell = add(row, "td");
      if (!count) return;
      const title = `${truth.name} taken for ${answer.name}: ${count}`;
      const button = add(cell, "button", { textContent: count, title, className: i === j ? "right" : "wrong" });
      button.style.setProperty("--strength", `${data.strengths[i][j]}%`);
      button.setAttribute("aria-pressed", truth.id === data.picked[0] && answer.id === data.picked[1]);
      button.onclick = () => setTriggerValue("pick", [truth.id, answer.id]);
    });
  });
}
