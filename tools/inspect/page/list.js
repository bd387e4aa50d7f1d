// The list, its search, and the choice of an entry. The address keeps both, so it can be shared.

const ENTRIES_AT_ONCE = 200;
const FILTERS = {
  All: () => true,
  Trouble: (entry) => entry.kind === "trouble",
  Changed: (entry) => entry.kind === "changed",
  Unused: (entry) => entry.kind === "unused",
};

function valuesIn(record) {
  if (typeof record === "string") return [record];
  return record && typeof record === "object" ? Object.values(record).flatMap(valuesIn) : [];
}

function searchable(record, tabs) {
  const views = tabs.map((tab) => data.views[tab.view]);
  return {words: valuesIn(record).join("\n").toLowerCase(),
          texts: views.flatMap((view) => [view.before, view.after]).filter(Number.isInteger)};
}

function pipelineEntry(pipeline) {
  const {id, stages, status} = pipeline;
  const changed = stages.some(isChanged);
  const passes = new Set(stages.flatMap((stage) => stage.plan.map((step) => step.pass)));
  return {
    id,
    name: pipeline.name || stages.map((stage) => stage.name).filter(Boolean).join(", ") ||
        `${pipeline.kind} pipeline`,
    kind: status !== "created" ? "trouble" : changed ? "changed" : "",
    badge: status === "created" && changed ? "changed" : status,
    caption: [id, ...passes].join(" "),
    detail: (terms) => pipelineDetail(pipeline, terms),
    ...searchable(pipeline, stages.flatMap((stage) => stage.tabs)),
  };
}

function unusedShaderEntry(shader) {
  const id = `${shader.hash}.${shader.suffix}`;
  return {id, name: `${shader.suffix} shader`, kind: "unused", badge: "no pipeline", caption: id,
          detail: (terms) => unusedShaderDetail(shader, terms), ...searchable(shader, shader.tabs)};
}

const entries =
    [...data.pipelines.map(pipelineEntry), ...data.unused_shaders.map(unusedShaderEntry)];
const searchBox = document.getElementById("search");
const lowerCaseTexts = [];
let filter = "All";
let chosenId = null;

function searchTerms() {
  return searchBox.value.toLowerCase().split(/\s+/).filter(Boolean);
}

function entriesWith(candidates, term) {
  const known = [];  // Many pipelines share a shader.
  const textHasTerm = (index) =>
    known[index] ??= (lowerCaseTexts[index] ??= data.texts[index].toLowerCase()).includes(term);
  return candidates.filter((entry) => entry.words.includes(term) || entry.texts.some(textHasTerm));
}

function badge(entry) {
  return element("span", `badge ${entry.kind}`, entry.badge);
}

function showDetail(entry) {
  document.getElementById("detail").replaceChildren(entry ? element("article", "",
      element("div", "title",
          element("h2", "", entry.name), element("code", "", entry.id), badge(entry)),
      entry.detail(searchTerms())) : "");
  document.querySelector("main").scrollTop = 0;
  for (const row of document.querySelectorAll(".entry")) {
    row.setAttribute("aria-current", row.dataset.id === entry?.id);
  }
}

function saveAddress() {
  const address = new URLSearchParams();
  if (searchBox.value) address.set("search", searchBox.value);
  if (chosenId) address.set("id", chosenId);
  history.replaceState(null, "", `#${address}`);
}

function entryElements(shown) {
  const rows = shown.slice(0, ENTRIES_AT_ONCE).map((entry) => {
    const choose = () => {
      chosenId = entry.id;
      showDetail(entry);
      saveAddress();
    };
    const row = button(`entry ${entry.kind}`, choose, element("span", "name", entry.name),
                       badge(entry), element("code", "", entry.caption));
    row.dataset.id = entry.id;
    return row;
  });
  const rest = shown.slice(ENTRIES_AT_ONCE);
  if (rest.length === 0) return rows;
  const more =
      button("more", () => more.replaceWith(...entryElements(rest)), `${rest.length} more`);
  return [...rows, more];
}

function showList() {
  const found = searchTerms().reduce(entriesWith, entries);
  const filterChip = ([name, accepts]) =>
    chip(`${name} ${found.filter(accepts).length}`, name === filter, () => {
      filter = name;
      showList();
    });
  document.getElementById("filters").replaceChildren(
      ...Object.entries(FILTERS).filter(([, accepts]) => entries.some(accepts)).map(filterChip));
  const shown = found.filter(FILTERS[filter]);
  document.getElementById("list").replaceChildren(
      ...shown.length ? entryElements(shown) : [element("p", "faint", "Nothing matches.")]);
  showDetail(shown.find((entry) => entry.id === chosenId) ?? shown[0]);
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  searchBox.value = address.get("search") ?? "";
  chosenId = address.get("id");
  showList();
}

function showSummary() {
  const distinct = (key) =>
    [...new Set(data.pipelines.map((pipeline) => pipeline[key]))].join(", ");
  document.getElementById("summary").textContent = visible([
    counted(data.pipelines.length, "pipeline"), counted(data.shader_count, "shader"),
    distinct("application"), distinct("device")].filter(Boolean).join(" \u00b7 "));
  if (data.problems.length === 0) return;
  document.getElementById("problems").append(element("details", "note",
      element("summary", "", `${counted(data.problems.length, "file")} could not be read`),
      data.problems.map((problem) => element("p", "", problem))));
}

searchBox.addEventListener("input", () => {
  showList();
  saveAddress();
});
window.addEventListener("hashchange", followAddress);
showSummary();
followAddress();
