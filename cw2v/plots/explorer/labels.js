// Chooses which keys get labels, and where, so that none overlap.

const LINE = 16, LONGEST = 30, CELL = 64;
const ROOMY = 1500; // With so many square pixels to a point, labels keep off the points, and may stand apart on a line.
const MOST_TRIED = 12000;
const SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]];
const placesAt = (gaps) => gaps.flatMap((gap) => SIDES.map(([x, y]) => [x, y, gap]));
const CLOSE = placesAt([5]).slice(0, 2), AROUND = placesAt([7, 20, 36]);
const ANYWHERE = placesAt([9, 20, 36, 54, 72, 90, 110, 130, 150, 175, 200, 230, 260]);
const FONTS = { plain: "12px system-ui, sans-serif", bold: "bold 14px system-ui, sans-serif" };
const measured = { plain: [], bold: [] };
let layout = null;

// Boxes in a grid of cells, so that a new box is compared only with those near it.
class Taken {
  cells = new Map();

  someCell({ left, top, width, height }, test) {
    for (let column = Math.floor(left / CELL); column * CELL <= left + width; column++) {
      for (let row = Math.floor(top / CELL); row * CELL <= top + height; row++) {
        if (test(column * 4096 + row)) return true;
      }
    }
    return false;
  }

  add(box) {
    this.someCell(box, (cell) => void (this.cells.get(cell)?.push(box) ?? this.cells.set(cell, [box])));
  }

  meets(a) {
    const overlaps = (b) =>
      a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
    return this.someCell(a, (cell) => this.cells.get(cell)?.some(overlaps));
  }
}

function measure(key, font) {
  if (!measured[font][key]) {
    const letters = [...nameOf(key)];
    const text = letters.length > LONGEST ? letters.slice(0, LONGEST - 1).join("") + "…" : nameOf(key);
    pen.font = FONTS[font];
    measured[font][key] = { text, width: pen.measureText(text).width + 4 };
  }
  return measured[font][key];
}

function placeLabel(key, places, taken, air) {
  const font = marked.has(key) || key === state.chosen ? "bold" : "plain";
  const { text, width } = measure(key, font);
  const x = pixelX(key), y = pixelY(key), inView = isInView(key);
  for (const [across, down, gap] of places) {
    const step = across && down ? 0.7 * gap : gap;
    const left = x + across * step + (across - 1) * width / 2, top = y + down * step + (down - 1) * LINE / 2;
    if (inView && (left < 0 || top < 0 || left + width > view.width || top + LINE > view.height)) continue;
    if (taken.meets({ left: left - air, top: top - air, width: width + 2 * air, height: LINE + 2 * air })) continue;
    taken.add({ left, top, width, height: LINE });
    const leader = gap > 10 ? [across * step, down * step] : null;
    return { key, text, font, width, dx: left - x, dy: top - y, leader };
  }
  return null;
}

function layOut() {
  const reach = Math.min(view.width, view.height) / 2;
  const isNear = (key) => isShown(key) && isInView(key, reach + 200);
  const near = data.order.filter(isNear), inView = near.filter((key) => isInView(key));
  const related = state.chosen === null ? [] : [state.chosen, ...neighboursOf(state.chosen)];
  const first = new Set([...related.slice(0, 1), ...marked, ...related].filter(isNear));
  const isSparse = inView.length <= Math.max(160, view.width * view.height / ROOMY);
  const taken = new Taken(), buttons = byId("zoom");
  taken.add({ left: buttons.offsetLeft, top: buttons.offsetTop, width: 140, height: 50 });
  const keepOff = (key) => taken.add({ left: pixelX(key) - 4, top: pixelY(key) - 4, width: 8, height: 8 });
  first.forEach(keepOff);
  for (const [from, to] of data.arrows.filter(([from, to]) => isShown(from) && isNear(to))) {
    const [x, y] = behindTip(from, to, 12);
    taken.add({ left: x - 5, top: y - 5, width: 10, height: 10 });
  }
  const labels = [...first].map((key) => placeLabel(key, ANYWHERE, taken, 0));
  if (isSparse) inView.forEach(keepOff);
  for (const key of new Set([...state.matches.filter(isNear), ...near].slice(0, MOST_TRIED))) {
    if (first.has(key)) continue;
    labels.push(isSparse && isInView(key) ? placeLabel(key, AROUND, taken, 0) : placeLabel(key, CLOSE, taken, 4));
  }
  return { ...view, reach, labels: labels.filter(Boolean) };
}

// A layout reaches past the edges and is kept while panning, so that labels do not flicker.
function currentLabels() {
  const hasLeft = () => Math.hypot(layout.x - view.x, layout.y - view.y) * view.scale > layout.reach;
  if (layout?.scale !== view.scale || hasLeft()) layout = layOut();
  return layout.labels;
}

function labelAt(x, y) {
  const isHit = ({ key, dx, dy, width }) =>
    Math.abs(pixelX(key) + dx + width / 2 - x) <= width / 2 && Math.abs(pixelY(key) + dy + LINE / 2 - y) <= LINE / 2;
  return currentLabels().find(isHit)?.key ?? null;
}
