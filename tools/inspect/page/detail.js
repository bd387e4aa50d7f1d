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
  if (pipeline.exited) return null;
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

function codePanel(stage, chosen, terms) {
  const role = (file) =>
    file === stage.kernel ? "kernel" : ROLES[file.split("/")[0]] ?? "nothing";
  const tabs = stage.tabs;
  const view = data.views[chosen.view];
  const isSame = "before" in view && "after" in view && view.changes.length === 0;
  const panel = element("div", "",
      tabs.length > 1 && element("div", "tabs", tabs.map((tab) => chip(
          `${role(tab.before)} \u2192 ${role(tab.after)}`, tab === chosen,
          () => panel.replaceWith(codePanel(stage, tab, terms))))),
      view.problem && element("p", "note", view.problem),
      isSame && element("p", "note", `The change does not show as ${view.language}.`),
      codeTable(chosen, terms));
  return panel;
}

function isChanged(stage) {
  return Boolean(stage.runs_in) && stage.runs_in !== stage.original;
}

function stageBadge(stage) {
  if (!stage.runs_in) return null;
  if (!isChanged(stage)) return element("span", "badge", "unchanged");
  if (stage.kernel) return element("span", "badge changed", "runs as a kernel");
  if (!stage.handed_down) return element("span", "badge changed", "fused into the raster shader");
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
      codePanel(stage, stage.tabs[0], terms));
}

function pipelineDetail(pipeline, terms) {
  const {started, lowering_ms: lowering, driver_ms: driver} = pipeline.times;
  const alert = verdict(pipeline);
  return [
    alert && element("p", "alert", alert),
    pipeline.exited &&
        element("p", "note", "The program exited while another thread compiled this."),
    ...pipeline.notes.map((note) => element("p", "note", note)),
    factList([["kind", pipeline.kind], ["made for", pipeline.parent],
              ["application", pipeline.application], ["device", pipeline.device],
              ["started", started && new Date(1000 * started).toLocaleString()],
              ["lowering", milliseconds(lowering)], ["driver", milliseconds(driver)]]),
    factList(Object.entries(pipeline.state)),
    factList(pipeline.counts.map((counts) => ["drawn", counts])),
    ...pipeline.saved_draws.map(savedDrawCard),
    ...pipeline.stages.map((stage) => stageCard(stage, terms)),
  ];
}

function unusedShaderDetail(shader, terms) {
  return [element("p", "faint", "No pipeline in this dump uses this shader."),
          element("section", "stage", codePanel(shader, shader.tabs[0], terms))];
}
