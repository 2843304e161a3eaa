// Draws the canvas.

const INK = "#1f2328", ACCENT = "#b3261e";
const CROWD = 4000; // With more points in view, each is a small square, which is much quicker to draw.
const CORNERS = {
  square: [[-1, -1], [1, -1], [1, 1], [-1, 1]],
  "triangle-up": [[0, -1.3], [1.2, 1], [-1.2, 1]],
  diamond: [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  x: [[-1.2, -1.2], [0, -0.5], [1.2, -1.2], [0.5, 0], [1.2, 1.2], [0, 0.5], [-1.2, 1.2], [-0.5, 0]],
};
const largestFirst = data.groups.toSorted((a, b) => b.size - a.size);
let isPaintDue = false;

function repaint() {
  if (!isPaintDue) requestAnimationFrame(paint);
  isPaintDue = true;
}

function relabel() {
  layout = null;
  repaint();
}

function trace(context, shape, x, y, radius) {
  context.beginPath();
  if (shape === "circle") context.arc(x, y, radius, 0, 2 * Math.PI);
  else for (const [across, down] of CORNERS[shape]) context.lineTo(x + across * radius, y + down * radius);
  context.closePath();
}

function stroke(colour, width, ...corners) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.stroke();
}

const pixel = (key) => [pixelX(key), pixelY(key)];

function paintPoints() {
  const keys = data.order.filter((key) => isShown(key) && isInView(key, 5));
  const radius = clamp(Math.sqrt(view.width * view.height / keys.length) / 8, 1.2, 4);
  const members = Map.groupBy(keys, (key) => groupOf[key]);
  for (const group of largestFirst) {
    pen.fillStyle = group.colour;
    for (const key of members.get(group) ?? []) {
      if (keys.length > CROWD && group.shape === "circle") {
        pen.fillRect(Math.round(pixelX(key)) - 1, Math.round(pixelY(key)) - 1, 2, 2);
      } else {
        trace(pen, group.shape, pixelX(key), pixelY(key), radius);
        pen.fill();
      }
    }
  }
}

function paintRinged(keys, colour, radius) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5 });
  for (const key of keys.filter((key) => isShown(key) && isInView(key, radius))) {
    pen.fillStyle = groupOf[key].colour;
    trace(pen, groupOf[key].shape, ...pixel(key), radius);
    pen.fill();
    pen.stroke();
  }
}

function paintArrow([from, to]) {
  const [x, y] = pixel(to);
  if (Math.hypot(pixelX(from) - x, pixelY(from) - y) < 16) return; // Its head alone would be longer.
  const back = (length, turn) => behindTip(from, to, length, turn);
  stroke("#6e7781", 1.3, pixel(from), back(7));
  stroke("#6e7781", 1.3, back(16, 0.27), back(7), back(16, -0.27));
}

function paintLabels(related) {
  const labels = currentLabels().filter((label) => isInView(label.key, label.width + 260));
  for (const { key, leader } of labels) {
    if (leader) stroke("#8c959f", 0.7, pixel(key), [pixelX(key) + leader[0], pixelY(key) + leader[1]]);
  }
  pen.textBaseline = "middle";
  for (const [font, some] of Map.groupBy(labels, (label) => label.font)) {
    pen.font = FONTS[font];
    for (const { key, text, width, dx, dy } of some) {
      const left = Math.round(pixelX(key) + dx), top = Math.round(pixelY(key) + dy);
      if (left > view.width || left + width < 0 || top > view.height || top + LINE < 0) continue;
      pen.fillStyle = marked.has(key) ? "#fff1b8" : related.includes(key) ? "#ffffffe0" : "#ffffffa0";
      pen.fillRect(left, top + 1, width, LINE - 2);
      pen.fillStyle = related.includes(key) ? ACCENT : INK;
      pen.fillText(text, left + 2, top + LINE / 2 + 1);
    }
  }
}

function paint() {
  isPaintDue = false;
  pen.setTransform(canvas.width / view.width, 0, 0, canvas.height / view.height, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  paintPoints();
  const related = state.chosen === null ? [] : [state.chosen, ...neighboursOf(state.chosen).filter(isShown)];
  for (const key of related.slice(1)) stroke(ACCENT + "60", 1, pixel(state.chosen), pixel(key));
  data.arrows.filter((ends) => ends.every(isShown)).forEach(paintArrow);
  paintRinged(state.matches, "#e69f00", 5);
  paintRinged(data.marked, INK, 5.5);
  paintRinged(related, ACCENT, 4.5);
  paintRinged(related.slice(0, 1), ACCENT, 7);
  paintLabels(related);
}
