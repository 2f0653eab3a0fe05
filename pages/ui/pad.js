// A drawing pad for mouse, pen and finger. It sends the drawing as a PNG after each stroke.
export default function ({ parentElement, data, setTriggerValue }) {
  const add = (tag, properties) => parentElement.appendChild(Object.assign(document.createElement(tag), properties));
  const fresh = !parentElement.querySelector("canvas");
  const canvas = parentElement.querySelector("canvas") ?? add("canvas", { width: 320, height: 320, ariaLabel: "Drawing pad" });
  const clear = parentElement.querySelector("button") ?? add("button", { textContent: "Clear" });
  const pen = Object.assign(canvas.getContext("2d"), { lineWidth: 16, lineCap: "round", strokeStyle: "#000", fillStyle: "#fff" });
  const wipe = () => pen.fillRect(0, 0, canvas.width, canvas.height);
  const spot = (event) => [event.offsetX, event.offsetY].map((offset) => (offset * canvas.width) / canvas.clientWidth);
  if (fresh) {
    wipe();
    if (data.drawing) Object.assign(new Image(), { src: data.drawing }).onload = (event) => pen.drawImage(event.target, 0, 0);
  }
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    canvas.last = spot(event);
    canvas.onpointermove(event);
  };
  canvas.onpointermove = (event) => {
    if (!canvas.last) return;
    pen.beginPath();
    pen.moveTo(...canvas.last);
    pen.lineTo(...(canvas.last = spot(event)));
    pen.stroke();
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    if (canvas.last) setTriggerValue("pick", canvas.toDataURL());
    canvas.last = null;
  };
  clear.onclick = () => {
    wipe();
    setTriggerValue("pick", "");
  };
}
