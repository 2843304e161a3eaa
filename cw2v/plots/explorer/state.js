// What is on the map, and which part is in view. A key is its index in data.keys; those on the map come first.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const canvas = byId("map");
const pen = canvas.getContext("2d");
const groupOf = data.groups.flatMap((group) => Array(group.size).fill(group));
const marked = new Set(data.marked);
const placeInOrder = new Map(data.order.map((key, place) => [key, place]));
const state = { chosen: null, matches: [] };

// x and y are the map's point in the middle of the canvas; `whole` is the scale at which all of it fits.
const view = { x: 0, y: 0, scale: 1, whole: 1, width: 0, height: 0 };
const MOST_ZOOM = 2000;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const nameOf = (key) => data.titles[key] ?? data.keys[key];
const isOnMap = (key) => key < groupOf.length;
const isShown = (key) => isOnMap(key) && !groupOf[key].hidden;
const neighboursOf = (key) => (data.neighbours[placeInOrder.get(key)] ?? []).filter((other) => other >= 0);
const pixelX = (key) => (data.x[key] - view.x) * view.scale + view.width / 2;
const pixelY = (key) => (data.y[key] - view.y) * view.scale + view.height / 2;

function isInView(key, margin = 0) {
  const x = pixelX(key), y = pixelY(key);
  return x >= -margin && x <= view.width + margin && y >= -margin && y <= view.height + margin;
}

// The pixel that lies `length` back from an arrow's end, turned by some radians.
function behindTip(from, to, length, turn = 0) {
  const angle = Math.atan2(data.y[from] - data.y[to], data.x[from] - data.x[to]) + turn;
  return [pixelX(to) + length * Math.cos(angle), pixelY(to) + length * Math.sin(angle)];
}

function nearestShown(x, y, reach) {
  let nearest = null;
  for (const key of data.order) {
    const distance = Math.hypot(pixelX(key) - x, pixelY(key) - y);
    if (distance < reach && isShown(key)) [nearest, reach] = [key, distance];
  }
  return nearest;
}

function measureView() {
  const zoom = view.scale / view.whole;
  const span = (values) => 2 * values.reduce((most, value) => Math.max(most, value), 0.01);
  view.width = Math.max(canvas.clientWidth, 1);
  view.height = Math.max(canvas.clientHeight, 1);
  view.whole = Math.min(0.86 * view.width / span(data.x), 0.88 * view.height / span(data.y));
  view.scale = zoom * view.whole;
  canvas.width = Math.round(view.width * devicePixelRatio);
  canvas.height = Math.round(view.height * devicePixelRatio);
}

function pan(right, down) {
  view.x = clamp(view.x - right / view.scale, -0.7, 0.7);
  view.y = clamp(view.y - down / view.scale, -0.7, 0.7);
  repaint();
}

// What is under the pixel (x, y) stays there.
function zoom(factor, x = view.width / 2, y = view.height / 2) {
  const scale = clamp(view.scale * factor, view.whole / 2, view.whole * MOST_ZOOM);
  const growth = scale / view.scale - 1;
  view.scale = scale;
  pan((view.width / 2 - x) * growth, (view.height / 2 - y) * growth);
}

function showAll() {
  Object.assign(view, { x: 0, y: 0, scale: view.whole });
  repaint();
}

// Centres a key, close enough for the points around it to have room for labels.
function goTo(key) {
  const distances = Float64Array.from(data.x, (x, other) => Math.hypot(x - data.x[key], data.y[other] - data.y[key]));
  const room = Math.min(view.width, view.height) / 2;
  const radius = distances.sort()[Math.round(room * room / (data.titles[key] ? 3000 : 900))] ?? Infinity;
  const scale = clamp(room / radius, Math.max(view.scale, view.whole), view.whole * MOST_ZOOM);
  if (radius < Infinity || !isInView(key)) Object.assign(view, { x: data.x[key], y: data.y[key], scale });
  repaint();
}
