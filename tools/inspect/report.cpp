#include "tools/inspect/report.h"

#include <nlohmann/json.hpp>

#include "tools/files.h"
#include "tools/inspect/page.inc"
#include "tools/inspect/progress.h"
#include "tools/inspect/report_sources.h"
#include "tools/out_of_memory.h"

namespace underpass::tools {
namespace {

using Json = nlohmann::json;

// The pairs of files that a stage's tabs compare. The first is from the application to the driver.
Json tabsOf(const StageRecord& stage, ReportSources& sources) {
  Json tabs = Json::array();
  auto add = [&](const std::string& before, const std::string& after) {
    const size_t view = sources.addView(before, after == before ? "" : after, stage.entryPoint);
    tabs.push_back({{"before", before}, {"after", after}, {"view", view}});
  };
  for (const std::string& file : stage.driverFiles()) add(stage.original, file);
  if (tabs.empty()) add(stage.original, "");
  if (!stage.replacement.empty() && stage.replacement != stage.runsIn) {
    add(stage.original, stage.replacement);
    if (!stage.runsIn.empty()) add(stage.replacement, stage.runsIn);
  }
  return tabs;
}

Json viewJson(const ReportSources::View& view) {
  Json json = {{"language", view.language}, {"problem", view.problem}, {"changes", Json::array()}};
  if (view.before) json["before"] = *view.before;
  if (view.after) json["after"] = *view.after;
  for (const Change& change : view.changes) {
    json["changes"].push_back({change.before, change.removed, change.after, change.added});
  }
  return json;
}

Json pageData(const Dump& dump, const Catalog& catalog) {
  Json data = catalogJson(catalog);
  ReportSources sources(dump);
  Progress progress("translating shaders", catalog.pipelines.size() + catalog.shaders.size());
  for (size_t i = 0; i < catalog.pipelines.size(); ++i, progress.advance()) {
    data["pipelines"][i]["counts"] = describeCounts(catalog.pipelines[i].draws);
    const std::vector<StageRecord>& stages = catalog.pipelines[i].stages;
    for (size_t j = 0; j < stages.size(); ++j) {
      data["pipelines"][i]["stages"][j]["tabs"] = tabsOf(stages[j], sources);
    }
  }
  Json unused = Json::array();
  for (size_t i = 0; i < catalog.shaders.size(); ++i, progress.advance()) {
    if (!catalog.shaders[i].pipelines.empty()) continue;
    unused.push_back(std::move(data["shaders"][i]));
    unused.back()["tabs"] = tabsOf({.original = catalog.shaders[i].file}, sources);
  }
  data.erase("shaders");
  data["shader_count"] = catalog.shaders.size();
  data["unused_shaders"] = std::move(unused);
  data["views"] = data["texts"] = Json::array();
  for (const ReportSources::View& view : sources.views()) data["views"].push_back(viewJson(view));
  for (const std::string* text : sources.texts()) data["texts"].push_back(*text);
  return data;
}

}  // namespace

void runReport(const ReportOptions& options) {
  const Activity activity("making the report on " + options.dump);
  const Dump dump(options.dump);
  const Catalog catalog = byFamily(readCatalog(dump, Vertices::Read));
  for (const std::string& problem : catalog.problems) tell(problem);

  const std::string data =
      pageData(dump, catalog).dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  std::string page(kPageBeforeData);
  for (const char letter : data) {
    // Without "<", nothing in the data can end its element.
    page += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  }
  page += kPageAfterData;
  writeFile(options.output, page);
  if (options.output != "-") tell("wrote " + options.output);
}

}  // namespace underpass::tools
