// All that is known of one pipeline, or of a shader that has none.

const ROLES = {shaders: "original", replacements: "replacement", lowered: "handed down"};

function milliseconds(time) {
  return time === null ? null : `${time.toFixed(2)} ms`;
}

function factList(facts) {
  return element("dl", "", facts.map(([name, value]) => value &&
      element("div", "", element("dt", "", name.replaceAll("_", " ")), element("dd", "", value))));
}

function verdict(pipeline) {
  switch (pipeline.status) {
    case "compiling":
      return "The driver never returned from this pipeline: it crashed or hung, or was still at " +
          `work. To try it alone: underpass replay DUMP ${pipeline.id}`;
    case "failed":
      return `The driver returned VkResult ${pipeline.result}. ${pipeline.error ?? ""}`;
    case "refused": return `The layer refused this pipeline: ${pipeline.error}`;
    default: return pipeline.error;
  }
}

function codePanel(tabs, chosen, terms) {
  const role = (file) => ROLES[file.split("/")[0]] ?? "nothing";
  const view = data.views[chosen.view];
  const isSame = "before" in view && "after" in view && view.changes.length === 0;
  const panel = element("div", "",
      tabs.length > 1 && element("div", "tabs", tabs.map((tab) => chip(
          `${role(tab.before)} \u2192 ${role(tab.after)}`, tab === chosen,
          () => panel.replaceWith(codePanel(tabs, tab, terms))))),
      view.problem && element("p", "note", view.problem),
      isSame && element("p", "note", `The change does not show as ${view.language}.`),
      codeTable(chosen, terms));
  return panel;
}

function isChanged(stage) {
  return Boolean(stage.handed_down) && stage.handed_down !== stage.original;
}

function stageBadge(stage) {
  if (!stage.handed_down) return null;
  if (!isChanged(stage)) return element("span", "badge", "unchanged");
  const change = stage.replacement ? "replaced" : stage.original ? "changed" : "added by the layer";
  return element("span", "badge changed", change);
}

function stageCard(stage, terms) {
  const constants = stage.specialization.map(
      ({id, bits}) => `${id} = 0x${BigInt(bits).toString(16)}`);
  return element("section", "stage",
      element("div", "title",
          element("h3", "", stage.stage.replaceAll("_", " ")), element("span", "", stage.name),
          element("code", "", stage.hash),
          stage.entry_point !== "main" && element("code", "", stage.entry_point),
          stageBadge(stage)),
      constants.length && element("p", "faint", `Specialization: ${constants.join(", ")}`),
      stage.plan.length && element("ol", "", stage.plan.map((step) => element("li", "",
          element("b", "", step.pass), " ", step.detail, element("div", "faint", step.reason)))),
      codePanel(stage.tabs, stage.tabs[0], terms));
}

function pipelineDetail(pipeline, terms) {
  const {started, lowering_ms: lowering, driver_ms: driver} = pipeline.times;
  const alert = verdict(pipeline);
  return [
    alert && element("p", "alert", alert),
    ...pipeline.notes.map((note) => element("p", "note", note)),
    factList([["kind", pipeline.kind], ["application", pipeline.application],
              ["device", pipeline.device],
              ["started", started && new Date(1000 * started).toLocaleString()],
              ["lowering", milliseconds(lowering)], ["driver", milliseconds(driver)]]),
    factList(Object.entries(pipeline.state)),
    ...pipeline.stages.map((stage) => stageCard(stage, terms)),
  ];
}

function unusedShaderDetail(shader, terms) {
  return [element("p", "faint", "No pipeline in this dump uses this shader."),
          element("section", "stage", codePanel(shader.tabs, shader.tabs[0], terms))];
}
