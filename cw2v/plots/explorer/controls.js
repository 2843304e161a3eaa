// Moves the map by mouse, touch and keyboard.

const STEP = 60, ZOOM_STEP = 1.6;
const SLIP = 6; // A press that moves no more pixels than this is a click.
const pointers = new Map();
const tip = byId("tip");
let travelled = 0;

function keyUnder({ offsetX: x, offsetY: y, pointerType }) {
  return labelAt(x, y) ?? nearestShown(x, y, pointerType === "touch" ? 24 : 12);
}

function hover(event) {
  const key = keyUnder(event);
  tip.hidden = key === null;
  canvas.style.cursor = key === null ? "" : "pointer";
  if (key === null) return;
  tip.replaceChildren(...caption(key));
  tip.style.left = "0"; // Near the right edge it would be measured squeezed.
  tip.style.left = `${Math.min(event.offsetX + 12, view.width - tip.offsetWidth - 1)}px`;
  tip.style.top = `${Math.min(event.offsetY + 16, view.height - tip.offsetHeight)}px`;
}

function grip() {
  const [a, b = a] = pointers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) };
}

canvas.onpointerdown = (event) => {
  if (event.button) return;
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
  travelled = pointers.size > 1 ? Infinity : 0;
  tip.hidden = true;
};
canvas.onpointermove = (event) => {
  if (!pointers.has(event.pointerId)) return hover(event);
  const before = grip();
  pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
  const after = grip();
  travelled += Math.hypot(after.x - before.x, after.y - before.y);
  pan(after.x - before.x, after.y - before.y);
  if (before.span && after.span) zoom(after.span / before.span, after.x, after.y);
};
canvas.onpointerup = (event) => {
  if (!pointers.delete(event.pointerId)) return;
  if (travelled <= SLIP) choose(keyUnder(event));
  else relabel();
};
canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
canvas.onpointerleave = () => (tip.hidden = true);
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  tip.hidden = true;
  const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
  const rate = event.ctrlKey ? 0.01 : 0.002; // A pinch on a touchpad comes as small turns with Ctrl.
  zoom(Math.exp(clamp(-pixels * rate, -0.7, 0.7)), event.offsetX, event.offsetY);
}, { passive: false });

const MAP_KEYS = {
  ArrowLeft: () => pan(STEP, 0),
  ArrowRight: () => pan(-STEP, 0),
  ArrowUp: () => pan(0, STEP),
  ArrowDown: () => pan(0, -STEP),
  Enter: () => choose(nearestShown(view.width / 2, view.height / 2, Infinity)),
};
const PAGE_KEYS = {
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  0: showAll,
  "/": () => {
    searchBox.focus();
    searchBox.select();
  },
  Escape: () => byId("close").click(),
};
document.onkeydown = (event) => {
  if (event.target === searchBox || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = PAGE_KEYS[event.key] ?? (event.target.matches("body, #map") && MAP_KEYS[event.key]);
  if (!action) return;
  event.preventDefault();
  action();
};
canvas.onkeyup = relabel;
byId("zoom-in").onclick = PAGE_KEYS["+"];
byId("zoom-out").onclick = PAGE_KEYS["-"];
byId("zoom-all").onclick = showAll;

function resize() {
  measureView();
  layout = null;
  paint();
}
resize();
new ResizeObserver(resize).observe(canvas);
