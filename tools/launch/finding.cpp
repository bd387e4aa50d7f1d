#include "tools/launch/finding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tools/printable.h"

namespace underpass::tools {
namespace {

using Json = nlohmann::ordered_json;

struct OutcomeText {
  const char* key;
  const char* explanation;
};

constexpr OutcomeText kOutcomes[] = {
    {"found", "A run with only this shader chosen was good."},
    {"no_single_shader",
     "No single shader was found to cure it. It takes several, or one that the dump lacks, or the "
     "fault comes and goes."},
    {"no_cure", "No run was good. Give --try something else."},
    {"good_without_cure",
     "A run with no shader chosen was good, so no shader is to blame. If the command is not a "
     "test, use --test or --ask. Otherwise the fault comes and goes, or the layer hides it."},
    {"not_judged", "The runs that would decide it could not be judged."},
};

const OutcomeText& textOf(Outcome outcome) { return kOutcomes[static_cast<size_t>(outcome)]; }

void printGuilty(const Suspect& guilty, bool curesWholePipelines) {
  fmt::print("  hash       {}\n  stage      {}\n", guilty.hash, printableName(guilty.stage));
  fmt::print("  name       {}\n", guilty.name.empty() ? "(none)" : printableName(guilty.name));
  fmt::print("  pipelines  {}\n", guilty.pipelines);
  if (!curesWholePipelines || guilty.partners.empty()) return;
  constexpr size_t kMaxListed = 4;
  fmt::print("The cure takes whole pipelines, so the fault may lie in their {}.\n",
             guilty.partners.size() > kMaxListed
                 ? fmt::format("{} other shaders", guilty.partners.size())
                 : fmt::format("other shaders: {}", fmt::join(guilty.partners, ", ")));
}

}  // namespace

const Trial* Finding::narrowestCure() const {
  const Trial* narrowest = nullptr;
  for (const Trial& trial : trials) {
    if (trial.judgement.verdict != Verdict::Good) continue;
    if (trial.shaders == 0) return nullptr;
    if (!narrowest || trial.shaders < narrowest->shaders) narrowest = &trial;
  }
  return narrowest;
}

const char* nameOf(Verdict verdict) {
  constexpr const char* kNames[] = {"good", "bad", "not judged"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string commandWith(const SettingValues& settings) {
  std::string command = "underpass run";
  for (const auto& [key, value] : settings) command += " " + optionOf(key) + " " + forShell(value);
  return printableName(command + " -- ...");
}

void printFinding(const Finding& finding) {
  fmt::print("{}\n", textOf(finding.outcome).explanation);
  if (finding.guilty) {
    printGuilty(*finding.guilty, finding.curesWholePipelines);
  } else if (std::ranges::any_of(finding.suspects, &Suspect::wasCompiling)) {
    const Suspect& first = finding.suspects.front();
    fmt::print(
        "The driver was compiling a pipeline with {0} when the dump ended. A crash hides later "
        "shaders, and any second fault: to look for one, bisect with --skip {0}.\n",
        first.hash);
  }
  if (const Trial* cure = finding.narrowestCure()) {
    fmt::print(
        "{}: {}\n",
        finding.guilty ? "To apply the cure" : fmt::format("Good with {} shaders", cure->shaders),
        commandWith(cure->settings));
  }
}

void printFindingAsJson(const Finding& finding) {
  Json report = {{"outcome", textOf(finding.outcome).key},
                 {"shader", nullptr},
                 {"settings", nullptr},
                 {"shaders", finding.suspects.size()},
                 {"runs", Json::array()}};
  if (const std::optional<Suspect>& guilty = finding.guilty) {
    report["shader"] = {{"hash", guilty->hash},
                        {"stage", guilty->stage},
                        {"name", guilty->name},
                        {"pipelines", guilty->pipelines},
                        {"partners", guilty->partners}};
  }
  if (const Trial* cure = finding.narrowestCure()) report["settings"] = cure->settings;
  for (const Trial& trial : finding.trials) {
    report["runs"].push_back({{"shaders", trial.shaders},
                              {"settings", trial.settings},
                              {"verdict", nameOf(trial.judgement.verdict)},
                              {"grounds", trial.judgement.grounds}});
  }
  fmt::print("{}\n", report.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace));
}

}  // namespace underpass::tools
