// Each file in text/ has small shaders, and their text before and after one pass.
// docs/writing-a-pass.md describes the files, and how to update them.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "ir/print.h"
#include "ir/spirv/writer.h"
#include "passes/distances/offline.h"
#include "passes/optimize/dead_code.h"
#include "passes/optimize/fold_constants.h"
#include "passes/optimize/promote_variables.h"
#include "passes/optimize/simplify.h"
#include "passes/optimize/specialize.h"
#include "passes/pipeline/passes.h"
#include "tests/fuzz/request.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

constexpr std::string_view kBefore = "== before";

// Lowerings complete a module after their last pass.
void complete(const ir::EntryPoint& entry) {
  entry.completeInterfaceList();
  passes::removeUnusedGlobals(entry.module());
}

// The passes that are in no list. Each gets the first entry point.
const std::map<std::string, std::function<void(const ir::EntryPoint&)>> kUnlisted = {
    {"specialize", [](auto& e) { passes::specialize(e.module(), {{{.id = 0, .bits = 7}}}); }},
    {"freeze_spec_constants", [](auto& e) { passes::freezeSpecConstants(e.module()); }},
    {"promote_variables", [](auto& e) { passes::promoteVariables(e.module()); }},
    {"fold_constants", [](auto& e) { passes::foldConstants(e.module()); }},
    {"remove_dead_code", [](auto& e) { passes::removeDeadCode(e.module()); }},
    {"remove_unused_globals", [](auto& e) { passes::removeUnusedGlobals(e.module()); }},
    {"remove_debug_info", [](auto& e) { passes::removeDebugInfo(e.module()); }},
    {"isolate_entry_point", passes::isolateEntryPoint},
    {"simplify", [](auto& e) { passes::simplify(e.module()); }},
    {"pack_clip_distances",
     [](auto& e) {
       passes::packClipDistances(e, 4);
       complete(e);
     }},
    {"test_clip_distances",
     [](auto& e) {
       passes::testClipDistances(e, {.location = 4, .mask = 1, .demote = true});
       complete(e);
     }},
};

// The words of a line "with" that name no treatment, lowering or emulated feature.
const std::map<std::string_view, void (*)(Request&)> kSwitches = {
    {"replacement", [](Request& r) { r.shaders[0].isReplacement = true; }},
    {"placeholder", [](Request& r) { r.shaders[0].isPlaceholder = true; }},
    {"one_plane",
     [](Request& r) {
       r.state.clipPlanes = {{{1, 2, 3, 4}}, 1};
     }},
    {"three_control_points", [](Request& r) { r.state.controlPoints.vertices = 3; }},
    {"dynamic_control_points", [](Request& r) { r.state.controlPoints.perDraw = true; }},
    {"table_in_set_0",
     [](Request& r) {
       r.state.robustness.tables = {passes::DescriptorTable{1, 1, {{0, 0}}}};
     }},
    {"range_checks",
     [](Request& r) {
       r.state.robustness.checks.fill({true, true, true, true});
     }},
    {"null_descriptors", [](Request& r) { r.state.robustness.hasNullDescriptors = true; }},
    {"demote", [](Request& r) { r.target.demote = true; }},
    {"held_passes", [](Request& r) { r.target.holdsPasses = true; }},
    {"fused_stages", [](Request& r) { r.target.fusesStages = true; }},
    {"runs_in_compute", [](Request& r) { r.state.fetchesVertices = true; }},
    {"spelled_out_invariance", [](Request& r) { r.target.spellsOutInvariance = true; }},
};

void ask(std::string_view word, Request& request) {
  using passes::kLoweringNames, passes::kTreatmentNames;
  if (const auto found = kSwitches.find(word); found != kSwitches.end())
    return found->second(request);
  const size_t lowering = std::ranges::find(kLoweringNames, word) - kLoweringNames.begin();
  const size_t treatment = std::ranges::find(kTreatmentNames, word) - kTreatmentNames.begin();
  if (lowering < kLoweringNames.size()) {
    request.state.lowerings[lowering] = true;
  } else if (treatment < kTreatmentNames.size()) {
    for (passes::Shader& shader : request.shaders) shader.treatments[treatment] = true;
  } else {
    request.target.emulated.push_back(word);
  }
}

Lines split(const std::string& text, char separator) {
  Lines parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string contentOf(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

// Adds the header, names for variables and functions, and the lines of the prelude that it uses.
// With only those, a new line there changes no id in other cases.
Spirv assembleCase(const Lines& lines) {
  std::string text;
  std::string names;
  for (const std::string& line : lines) {
    text += line + " \n";
    const Lines words = split(line, ' ');
    if (words.size() > 2 && (words[2] == "OpVariable" || words[2] == "OpFunction")) {
      names += "OpName " + words[0] + " \"" + words[0].substr(1) + "\"\n";
    }
  }
  const Lines prelude = split(contentOf(TEXT_FOLDER "/prelude.spvasm"), '\n');
  for (auto line = prelude.rbegin(); line != prelude.rend(); ++line) {
    const std::string id = line->substr(0, line->find(' ') + 1);
    if (id.starts_with('%') && text.find(id) != std::string::npos) text.insert(0, *line + " \n");
  }
  // The reader puts each instruction in its section.
  return ir::spirv::write(
      *load(assemble("OpCapability Shader OpMemoryModel Logical GLSL450\n" + names + text)));
}

std::string section(const std::string& title, const Spirv& code) {
  EXPECT_EQ(validate(code), "") << title;
  return title + "\n" + ir::print(*load(code)) + "\n";
}

std::string passOf(const fs::path& file) { return split(file.filename(), '.').at(0); }

// The sections from "before" on, as they should be.
std::string outcome(const std::string& pass, const std::string& input) {
  Lines words;
  std::vector<Lines> sources;
  for (const std::string& line : split(input, '\n')) {
    if (line.starts_with("with "))
      words = split(line.substr(5), ' ');
    else if (line == "== shader")
      sources.emplace_back();
    else if (!sources.empty())
      sources.back().push_back(line);
  }
  std::vector<Spirv> modules(sources.size());
  std::ranges::transform(sources, modules.begin(), assembleCase);
  std::string text;
  Request request;
  for (const Spirv& code : modules) {
    text += section(std::string(kBefore), code);
    const spv::ExecutionModel stage = ir::entryPoints(*load(code)).at(0).stage();
    request.shaders.push_back({stage, "main", code, {}, ir::stageName(stage)});
  }

  if (const auto unlisted = kUnlisted.find(pass); unlisted != kUnlisted.end()) {
    const auto module = load(modules.at(0));
    unlisted->second(ir::entryPoints(*module).at(0));
    const Spirv result = ir::spirv::write(*module);
    EXPECT_NE(result, modules[0]) << "the pass changes nothing";
    return text + section("== after", result);
  }

  for (const std::string& word : words) ask(word, request);
  auto lowered = request.lower();
  if (!lowered) throw std::runtime_error(lowered.error().describe());
  std::vector<passes::LoweredShader> shaders;
  if (lowered->prepass) {
    for (const auto& kernel : lowered->prepass->kernels) shaders.push_back(kernel.shader);
  }
  shaders.insert(shaders.end(), lowered->shaders.begin(), lowered->shaders.end());
  bool ran = false;
  for (const passes::LoweredShader& shader : shaders) {
    text += section("== after, " + shader.report(), shader.code);
    ran |= std::ranges::count(shader.changes, pass, &passes::Change::pass) > 0;
  }
  EXPECT_TRUE(ran) << "the pass changes nothing";
  return text;
}

std::vector<fs::path> cases() {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(TEXT_FOLDER)) {
    if (file.extension() == ".txt") files.push_back(file);
  }
  return files;
}

TEST(PassText, IsAsRecorded) {
  for (const fs::path& file : cases()) {
    SCOPED_TRACE(file.string());
    const std::string recorded = contentOf(file);
    const std::string input = recorded.substr(0, recorded.find(kBefore));
    std::string actual;
    EXPECT_NO_THROW(actual = input + outcome(passOf(file), input));
    if (actual.empty()) continue;
    actual.pop_back();  // The blank line after the last section.
    if (std::getenv("UNDERPASS_UPDATE_TEXT")) std::ofstream(file) << actual;
    // An update fails too, so that it cannot hide a change.
    EXPECT_EQ(recorded, actual);
  }
}

// Only older validators accept such a header, so it cannot be a recorded case.
TEST(PassText, ALoopHeaderThatChoosesWithinItsBodyComesOutValid) {
  std::string text = contentOf(TEXT_FOLDER "/robust_access.loop.txt");
  text = text.substr(0, text.find(kBefore)).substr(text.find("OpEntryPoint"));
  constexpr std::string_view kTargets = "%end %go_on";
  text.replace(text.find(kTargets), kTargets.size(), "%stop %go_on %stop = OpLabel OpBranch %end");
  const Spirv code = assembleCase(split(text, '\n'));
  Request request;
  request.shaders.push_back({spv::ExecutionModelGLCompute, "main", code, {}, "compute"});
  for (const char* word : {"table_in_set_0", "range_checks"}) ask(word, request);
  auto lowered = request.lower();
  ASSERT_TRUE(lowered);
  ASSERT_EQ(lowered->shaders.at(0).changes.size(), 1U);
  EXPECT_EQ(validate(lowered->shaders[0].code), "");
}

TEST(PassText, CoversEveryPass) {
  std::set<std::string> covered;
  for (const fs::path& file : cases()) covered.insert(passOf(file));
  std::set<std::string> all(passes::kTreatmentNames.begin(), passes::kTreatmentNames.end());
  for (const passes::Pass& pass : passes::allPasses()) all.emplace(pass.name);
  for (const auto& [name, pass] : kUnlisted) all.insert(name);
  for (const std::string& name : all) {
    EXPECT_TRUE(covered.contains(name)) << "tests/passes/text/" << name << ".txt is missing";
  }
}

}  // namespace
}  // namespace underpass::test
