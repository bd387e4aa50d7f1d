// This process never calls Vulkan. Each picture is drawn by a child, which may crash or hang.

#include "tools/selftest/selftest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "common/catalogue/catalogue.h"
#include "tools/files.h"
#include "tools/isolate.h"
#include "tools/launch/doctor.h"
#include "tools/launch/environment.h"
#include "tools/out_of_memory.h"
#include "tools/printable.h"
#include "tools/selftest/cases.h"
#include "tools/selftest/page.h"

namespace underpass::tools {
namespace {

using namespace selftest;
using Json = nlohmann::ordered_json;
using Verdict = Result::Verdict;

constexpr size_t kMostLogBytes = 64 << 10;

std::vector<Case> allCases() {
  std::vector<Case> all = stageCases();
  for (const auto& more : {drawCases(), resourceCases()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

class Selftest {
 public:
  explicit Selftest(const SelftestOptions& options)
      : timeout_(options.timeout), diagnosis_(diagnoseApart("")) {
    if (!diagnosis_["layer"]["loads"])
      throw Failure("the layer does not load: " +
                    printableName(diagnosis_["layer"]["reason"].get<std::string>()));
    if (const Json& problems = diagnosis_["problems"]; !problems.empty())
      throw Failure(printableName(problems[0].get<std::string>()));
    const Json& gpus = diagnosis_["gpus"];
    const auto hardware =
        std::ranges::find_if(gpus, [](const Json& it) { return !it["software"]; });
    gpu_ = options.gpu.value_or(hardware == gpus.end() ? 0 : hardware - gpus.begin());
    if (gpu_ >= gpus.size())
      throw Failure(
          fmt::format("there is no GPU {}; `underpass doctor` lists the {}", gpu_, gpus.size()));
    try {
      forced_ = diagnoseApart(fmt::format("{}", fmt::join(featureNames(), ",")));
    } catch (const Failure& failure) {
      forcingProblem_ = failure.what();
    }
  }

  std::string gpuName() const {
    return printableName(diagnosis_["gpus"][gpu_]["name"].get<std::string>());
  }

  std::string facts() const {
    utsname system{};
    uname(&system);
    return fmt::format("Underpass {} on {} {} {}\n{}\n{}", UNDERPASS_VERSION, system.sysname,
                       system.release, system.machine, diagnosis_["text"].get<std::string>(),
                       diagnosis_["gpus"][gpu_]["text"].get<std::string>());
  }

  Result run(const Case& test) const {
    auto featureIn = [&](const Json& diagnosis) {
      return diagnosis["gpus"][gpu_]["features"][test.feature];
    };
    const Json usual = featureIn(diagnosis_);
    const bool isForced = usual["support"] == "native";
    if (isForced && !forcingProblem_.empty())
      return {test.feature, Verdict::Wrong, "with every emulation forced, " + forcingProblem_};
    Result result{test.feature, Verdict::NotTested};
    if ((isForced ? featureIn(forced_) : usual)["support"] != "emulated") {
      result.remark =
          isForced ? "the driver has it, and it cannot be emulated here" : usual["reason"];
      return result;
    }
    const Attempt& emulated = result.emulated = attempt(test.needs, test.layers, test.draw, [&] {
      enableLayer();
      exportSetting("log", "info");
      if (isForced) exportSetting("emulate", test.feature);
    });
    result.remark = emulated.problem;
    if (emulated.isLacking) return result;
    const Attempt& reference = result.reference = attempt(
        {}, 1, [&](Canvas& canvas) { canvas.draw(test.reference()); }, disableLayer);
    result.verdict = Verdict::Wrong;
    if (!emulated.problem.empty()) return result;
    if (!reference.problem.empty()) {
      result.remark = "even without the layer, " + reference.problem;
    } else if (std::ranges::count(reference.picture.pixels, reference.picture.pixels[0]) ==
               std::ssize(reference.picture.pixels)) {
      result.remark = "even without the layer, the driver draws nothing";
    } else if (const size_t wrong =
                   countDifferences(reference.picture, emulated.picture, kTolerance)) {
      result.remark =
          fmt::format("{} pixels differ{}", wrong, isForced ? ", with its emulation forced" : "");
    } else {
      result.verdict = Verdict::Right;
      result.remark =
          fmt::format("{}, {:.0f} ms", isForced ? "forced" : "emulated", emulated.milliseconds);
    }
    return result;
  }

 private:
  // What doctor says, with `emulate` as that setting unless it is empty.
  Json diagnoseApart(const std::string& emulate) const {
    return Json::parse(runIsolated("asking the driver", timeout_, [&] {
      if (!emulate.empty()) exportSetting("emulate", emulate);
      const Diagnosis diagnosis = diagnose();
      Json json = diagnosisJson(diagnosis);
      json["text"] = describeLayer(diagnosis);
      for (size_t i = 0; i < diagnosis.gpus.size(); ++i)
        json["gpus"][i]["text"] = describeGpu(diagnosis.gpus[i]);
      return json.dump(-1, ' ', false, Json::error_handler_t::replace);
    }));
  }

  Attempt attempt(std::span<const char* const> needs, uint32_t layers,
                  const std::function<void(Canvas&)>& draw,
                  const std::function<void()>& prepare) const {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log(std::tmpfile(), std::fclose);
    if (!log) throw Failure("cannot create a temporary file");
    Attempt made;
    const auto start = std::chrono::steady_clock::now();
    try {
      const Json answer = Json::parse(runIsolated("the picture", timeout_, [&] {
        for (const int output : {STDOUT_FILENO, STDERR_FILENO}) dup2(fileno(log.get()), output);
        std::setvbuf(stdout, nullptr, _IONBF, 0);
        prepare();
        try {
          Canvas canvas(gpu_, needs, layers);
          draw(canvas);
          return Json(canvas.read().pixels).dump();
        } catch (const Lacks& lack) {
          return Json(lack.name).dump();
        }
      }));
      made.isLacking = answer.is_string();
      if (made.isLacking) {
        made.problem = "its picture needs " + answer.get<std::string>() + " too";
      } else {
        made.picture = {kSide, kSide, answer};
      }
    } catch (const Failure& failure) {
      made.problem = failure.what();
    }
    made.milliseconds =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    std::fseek(log.get(), 0, SEEK_SET);
    made.log.resize(kMostLogBytes);
    made.log.resize(std::fread(made.log.data(), 1, made.log.size(), log.get()));
    return made;
  }

  const std::chrono::seconds timeout_;
  const Json diagnosis_;
  Json forced_;                 // The same, with every feature forced.
  std::string forcingProblem_;  // Why there is none.
  uint32_t gpu_ = 0;
};

// A driver that fails this early needs a bug report too.
Selftest startSelftest(const SelftestOptions& options) {
  try {
    return Selftest(options);
  } catch (const Failure& failure) {
    if (!options.page.empty())
      writeFile(options.page, pageOf("The self-test could not start.", failure.what(), {}));
    throw;
  }
}

}  // namespace

std::vector<std::string> selftestFeatures() {
  std::vector<std::string> names;
  for (const Case& test : allCases()) names.emplace_back(test.feature);
  return names;
}

bool runSelftest(const SelftestOptions& options) {
  const Activity activity("running the self-test");
  if (!options.page.empty()) writeFile(options.page, "");  // A bad path is told before the wait.
  const Selftest selftest = startSelftest(options);
  std::vector<Case> cases = allCases();
  if (!options.features.empty()) {
    std::erase_if(cases, [&](const Case& it) {
      return std::ranges::count(options.features, it.feature) == 0;
    });
  }
  std::FILE* out = options.page == "-" ? stderr : stdout;
  fmt::print(out, "Testing on {}\n", selftest.gpuName());
  std::vector<Result> results;
  for (const Case& test : cases) {
    fmt::print(out, "{:2}/{}  {:27}", results.size() + 1, cases.size(), test.feature);
    std::fflush(out);
    const Result& result = results.emplace_back(selftest.run(test));
    fmt::print(out, "{}: {}\n", nameOf(result.verdict), printableName(result.remark));
  }
  auto count = [&](Verdict verdict) {
    return std::ranges::count(results, verdict, &Result::verdict);
  };
  const std::string summary =
      fmt::format("{} right, {} failed and {} not tested, on {}", count(Verdict::Right),
                  count(Verdict::Wrong), count(Verdict::NotTested), selftest.gpuName());
  fmt::print(out, "{}\n", summary);
  std::fflush(out);
  if (!options.page.empty()) {
    writeFile(options.page, pageOf(summary, selftest.facts(), results));
    if (options.page != "-") tell("wrote " + options.page);
  } else if (count(Verdict::Wrong) > 0) {
    tell("for a page to attach to a bug report: underpass selftest -o selftest.html");
  }
  return count(Verdict::Wrong) == 0;
}

}  // namespace underpass::tools
