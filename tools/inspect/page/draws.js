// What a draw has handed to the rasterizer: a wireframe, and a table of its vertices.

const VERTICES_AT_ONCE = 24;
const CORNERS = {points: 1, lines: 2, triangles: 3};
const VIEW_MARGIN = 1.25;  // The picture shows this much more than the viewport.

function shape(tag, attributes) {
  const result = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) result.setAttribute(name, value);
  return result;
}

// The part of an edge that is in the picture and before the eye, after the division by w.
function visiblePart(from, to) {
  let [start, end] = [0, 1];
  for (const distance of [([x, , , w]) => VIEW_MARGIN * w - x, ([x, , , w]) => VIEW_MARGIN * w + x,
                          ([, y, , w]) => VIEW_MARGIN * w - y, ([, y, , w]) => VIEW_MARGIN * w + y,
                          ([, , , w]) => w - 1e-30]) {
    const [a, b] = [distance(from), distance(to)];
    if (a < 0 && b < 0) return null;
    if (a < 0) start = Math.max(start, a / (a - b));
    if (b < 0) end = Math.min(end, a / (a - b));
  }
  const at = (part) => {
    const [x, y, , w] = from.map((value, i) => value + part * (to[i] - value));
    return [x / w, y / w];
  };
  const ends = [at(start), at(end)];
  return start <= end && ends.flat().every(Number.isFinite) ? ends : null;
}

function wireframe(draw) {
  const column = draw.outputs.indexOf("Position");
  if (column < 0) return null;
  const corners = CORNERS[draw.primitive] ?? 3;
  const paths = {edges: "", dots: "", "edges marked": "", "dots marked": ""};
  for (let first = 0; first + corners <= draw.vertices.length; first += corners) {
    const vertices = draw.vertices.slice(first, first + corners);
    const mark = vertices.some((vertex) => vertex.marks.length) ? " marked" : "";
    const positions = vertices.map((vertex) => vertex.values[column].map(Number));
    positions.forEach((position, i) => {
      const edge = corners > 1 && visiblePart(position, positions[(i + 1) % corners]);
      if (edge) paths[`edges${mark}`] += `M${edge[0]}L${edge[1]}`;
      const dot = (corners === 1 || mark) && visiblePart(position, position);
      if (dot) paths[`dots${mark}`] += `M${dot[0]}h0`;
    });
  }
  const picture = shape("svg", {class: "wireframe", role: "img", "aria-label": "Wireframe",
    viewBox: [-VIEW_MARGIN, -VIEW_MARGIN, 2 * VIEW_MARGIN, 2 * VIEW_MARGIN].join(" ")});
  picture.append(shape("rect", {x: -1, y: -1, width: 2, height: 2}),
      ...Object.entries(paths).map(([kind, d]) => shape("path", {class: kind, d})));
  return picture;
}

function vertexRows(draw, numbers, count) {
  const corners = CORNERS[draw.primitive] ?? 3;
  const rows = numbers.slice(0, count).map((i) => {
    const {values, marks} = draw.vertices[i];
    return element("tr", marks.length ? "marked" : "",
        element("td", "faint", `${Math.floor(i / corners)}.${i % corners}`),
        values.map((value) => element("td", "", value.join(", "))),
        element("td", "", marks.join(", ")));
  });
  const rest = numbers.slice(count);
  if (rest.length === 0) return rows;
  const cell = element("td", "", button("more",
      () => more.replaceWith(...vertexRows(draw, rest, 10 * count)), `${rest.length} more`));
  cell.colSpan = draw.outputs.length + 2;
  const more = element("tr", "", cell);
  return [...rows, more];
}

function vertexTable(draw, onlyMarked) {
  const all = [...draw.vertices.keys()];
  const marked = all.filter((i) => draw.vertices[i].marks.length);
  const choice = (label, value) =>
    chip(label, onlyMarked === value, () => panel.replaceWith(vertexTable(draw, value)));
  const panel = element("div", "vertices",
      marked.length && element("div", "tabs", choice(`All ${all.length}`, false),
          choice(`NaN, infinity or w \u2264 0: ${marked.length}`, true)),
      element("table", "",
          element("tr", "", ["vertex", ...draw.outputs, ""].map((name) => element("th", "", name))),
          vertexRows(draw, onlyMarked ? marked : all, VERTICES_AT_ONCE)));
  return panel;
}

function savedDrawCard(draw) {
  const saved = Math.floor(draw.vertices.length / (CORNERS[draw.primitive] ?? 3));
  return element("section", "stage draw",
      element("div", "title", element("h3", "", "Saved draw"),
          element("span", "", `${saved} of ${draw.primitives} ${draw.primitive}`),
          element("code", "", draw.file)),
      element("div", "emitted", wireframe(draw), vertexTable(draw, false)));
}
