// The search box, the chosen key's neighbours and the groups. Keys enter the page only as text nodes.

const MOST_LISTED = 50, MOST_RINGED = 500;
const searchBox = byId("search");
let searchable = null, active = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function caption(key) {
  return data.titles[key] ? [data.titles[key], " ", element("small", {}, data.keys[key])] : [data.keys[key]];
}

function neighbourRow(key, thousandths) {
  const name = element("span", { className: "name" }, ...caption(key));
  const cosine = element("span", { className: "cosine" }, (thousandths / 1000).toFixed(3));
  if (!isOnMap(key)) {
    name.append(" ", element("small", {}, "(not on the map)"));
    return element("li", {}, element("div", {}, name, cosine));
  }
  return element("li", {}, element("button", { onclick: () => visit(key) }, name, cosine));
}

function choose(key) {
  state.chosen = key;
  byId("chosen").hidden = key === null;
  byId("hint").hidden = key !== null;
  if (key !== null) {
    const thousandths = data.thousandths[placeInOrder.get(key)], { name } = groupOf[key];
    const note = thousandths
      ? data.inModel ? "Nearest in the model, by cosine:" : "The model has no other key."
      : `This page has neighbours for only its first ${data.neighbours.length.toLocaleString("en")} keys.`;
    byId("key").replaceChildren(...caption(key));
    byId("note").replaceChildren(...(name === null ? [] : [`Group: ${name}`, element("br")]), note);
    const rows = (data.neighbours[placeInOrder.get(key)] ?? []).map((other, i) =>
      other < 0 ? [] : [neighbourRow(other, thousandths[i])]);
    byId("neighbours").replaceChildren(...rows.slice(0, data.inModel).flat());
    byId("drawn").replaceChildren(...rows.slice(data.inModel).flat());
    byId("further").hidden = !byId("drawn").children.length;
    document.querySelector("aside").scrollTop = 0;
  }
  relabel();
}

function visit(key) {
  if (!isShown(key)) groupOf[key].checkbox.click();
  choose(key);
  goTo(key);
  byId("key").focus(); // Tab then leads to its neighbours.
}

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

// Keys that hold every word of the query: itself first, then those that start with it.
function findKeys(query) {
  searchable ??= data.order.map((key) => ({ key, texts: [data.keys[key], nameOf(key)].map(folded) }));
  const sought = folded(query), words = sought.split(/\s+/), ranks = [[], [], [], []];
  for (const { key, texts } of searchable) {
    if (!words.every((word) => texts.some((text) => text.includes(word)))) continue;
    const starts = texts.some((text) => text.startsWith(sought));
    ranks[data.keys[key] === query ? 0 : texts.includes(sought) ? 1 : starts ? 2 : 3].push(key);
  }
  return ranks.flat();
}

function showMatches(query) {
  const found = query ? findKeys(query) : [];
  const option = (key) =>
    element("li", { id: `match-${key}`, role: "option", onclick: () => visit(key) }, ...caption(key));
  state.matches = found.slice(0, MOST_RINGED);
  byId("matches").replaceChildren(...found.slice(0, MOST_LISTED).map(option));
  byId("tally").textContent = `${found.length ? found.length.toLocaleString("en") : "None"} on this map`;
  byId("found").hidden = !query;
  searchBox.ariaExpanded = Boolean(query);
  activate(0);
  relabel();
}

function activate(place) {
  const options = [...byId("matches").children];
  active = (place + options.length) % options.length;
  options.forEach((option, i) => (option.ariaSelected = i === active));
  options[active]?.scrollIntoView({ block: "nearest" });
  searchBox.setAttribute("aria-activedescendant", options[active]?.id ?? "");
}

searchBox.oninput = searchBox.onfocus = () => showMatches(searchBox.value.trim());
searchBox.onblur = () => showMatches("");
searchBox.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "ArrowDown") activate(active + 1);
  else if (event.key === "ArrowUp") activate(active - 1);
  else if (event.key === "Enter") byId("matches").children[active]?.click();
  else if (event.key === "Escape") canvas.focus();
  else return;
  event.preventDefault();
};
byId("found").onmousedown = (event) => event.preventDefault(); // Losing the focus would close the list first.
byId("close").onclick = () => {
  choose(null);
  canvas.focus();
};

for (const group of data.groups.filter(({ name }) => name !== null)) {
  const swatch = element("canvas", { width: 28, height: 28 }), context = swatch.getContext("2d");
  context.fillStyle = group.colour;
  trace(context, group.shape, 14, 14, 10);
  context.fill();
  group.checkbox = element("input", { type: "checkbox", checked: true, autocomplete: "off" });
  group.checkbox.onchange = () => {
    group.hidden = !group.checkbox.checked;
    if (state.chosen !== null && !isShown(state.chosen)) choose(null);
    relabel();
  };
  const size = element("small", {}, `(${group.size.toLocaleString("en")})`);
  byId("groups").append(element("label", {}, group.checkbox, swatch, element("span", {}, group.name), size));
  byId("groups").hidden = false;
}
