// The list, its search, and the choice of an entry. The address keeps both, so it can be shared.

const ENTRIES_AT_ONCE = 200;
const FILTERS = {
  All: () => true,
  Trouble: (entry) => entry.kind === "trouble",
  Changed: (entry) => entry.kind === "changed",
  Drawn: (entry) => entry.isDrawn,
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

const STAGE_NAMES = {tessellation_control: "control", tessellation_evaluation: "evaluation"};
const ROLE_TAGS = {library: "library", variant: "variant", kernel: "kernel", own_kernel: "kernel"};

function stagesOf(pipeline) {
  if (pipeline.role === "own_kernel") return pipeline.notes[0].replace(/ kernel:/, "");
  if (pipeline.role === "kernel") return pipeline.notes[0].split(" ")[2]?.replace(/.*_/, "") ?? "";
  return pipeline.stages.map(({stage}) => STAGE_NAMES[stage] ?? stage).join(" + ");
}

function pipelineEntry(pipeline) {
  const {id, stages, status, role, exited, counts} = pipeline;
  const isTrouble = status !== "created" && !exited;
  const changed = !role.endsWith("kernel") && stages.some(isChanged);
  const passes = new Set(stages.flatMap((stage) => stage.plan.map((step) => step.pass)));
  const given = pipeline.name || stages.map((stage) => stage.name).filter(Boolean).join(", ");
  return {
    id,
    name: given || stagesOf(pipeline) || `${pipeline.kind} pipeline`,
    tag: ROLE_TAGS[role],
    isChild: Boolean(pipeline.parent),
    isDrawn: counts.length > 0,
    kind: isTrouble ? "trouble" : changed ? "changed" : "",
    badge: exited ? "cut short" : changed && !isTrouble ? "changed" : status,
    caption: [id, given && stagesOf(pipeline), ...passes].filter(Boolean).join(" "),
    counts: [...counts, pipeline.saved_draws.length && "saved vertices"].filter(Boolean).join("; "),
    detail: (terms) => pipelineDetail(pipeline, terms),
    ...searchable({...pipeline, saved_draws: null}, stages.flatMap((stage) => stage.tabs)),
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

function tag(entry) {
  return entry.tag && element("span", "tag", entry.tag);
}

function showDetail(entry) {
  document.getElementById("detail").replaceChildren(entry ? element("article", "",
      element("div", "title",
          tag(entry), element("h2", "", entry.name), element("code", "", entry.id), badge(entry)),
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
    const row = button(`entry ${entry.kind} ${entry.isChild ? "child" : ""}`, choose,
        element("span", "heading", tag(entry), element("span", "name", entry.name)), badge(entry),
        element("code", "", entry.caption), entry.counts && element("code", "", entry.counts));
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
