#include "tools/launch/bisect.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "tools/files.h"
#include "tools/launch/cure.h"
#include "tools/launch/finding.h"
#include "tools/out_of_memory.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

namespace fs = std::filesystem;

// Unlike "-all", it leaves the user's own terms in force.
constexpr char kNoShader[] = "0000000000000000";

// Turns dumping on while it exists.
class TemporaryDump {
 public:
  TemporaryDump() : folder_(fs::absolute(fs::temp_directory_path() / "underpass-bisect-XXXXXX")) {
    if (!mkdtemp(folder_.data())) throw Failure("cannot create " + folder_);
    exportSetting("dump_dir", folder_);
  }
  ~TemporaryDump() {
    exportSetting("dump_dir", "");
    remove();
  }
  TemporaryDump(const TemporaryDump&) = delete;
  TemporaryDump& operator=(const TemporaryDump&) = delete;

 private:
  void remove() const {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  std::string folder_;
  Activity activity_{"collecting the shaders", [this] { remove(); }};
};

class Bisection {
 public:
  Bisection(Judge judge, Cure cure) : judge_(std::move(judge)), cure_(std::move(cure)) {
    finding_.curesWholePipelines = cure_.takesWholePipelines();
  }

  const Finding& finding() const { return finding_; }

  void run(const std::string& earlierDump) {
    if (!earlierDump.empty()) {
      finding_.suspects = readSuspects(earlierDump);
    } else if (const Verdict first = collectSuspects(); first != Verdict::Bad) {
      finding_.outcome = first == Verdict::Good ? Outcome::GoodWithoutCure : Outcome::NotJudged;
      return;
    }
    if (finding_.suspects.empty()) {
      throw Failure(!earlierDump.empty()
                        ? earlierDump + " holds no shaders"
                        : "no shader reached the layer: `underpass doctor` checks that it loads");
    }
    finding_.outcome = search();
  }

 private:
  Verdict collectSuspects() {
    std::optional<TemporaryDump> temporary;
    if (settingInForce("dump_dir").empty()) temporary.emplace();
    tell("run 1: no cure, to collect the shaders");
    const Verdict verdict = record({.judgement = judge_.runFirst()});
    const fs::path dump = settingInForce("dump_dir");
    if (fs::exists(dump / "shaders")) finding_.suspects = readSuspects(dump);
    return verdict;
  }

  Outcome search() {
    const std::span<const Suspect> suspects = finding_.suspects;
    // One more run spares a person the whole search for a cure that cannot help.
    const bool triesAllFirst = judge_.asks && suspects.size() > 1;
    tell(fmt::format("shaders: {}; about {} more runs", suspects.size(),
                     std::bit_width(suspects.size() - 1) + (triesAllFirst ? 2 : 1)));
    const size_t before = finding_.trials.size();
    if (triesAllFirst) {
      if (cure_.skips()) tell("the next run draws nothing: it is bad only if the fault remains");
      if (tryOn(suspects.size(), "all") == Verdict::Bad) return Outcome::NoCure;
    }

    // Skipping a pipeline that crashes the compiler is sure to help; the other cures are not.
    const size_t likely =
        cure_.skips() ? std::ranges::count_if(suspects, &Suspect::wasCompiling) : 0;
    const std::optional<size_t> found = findFirstCured(suspects.size(), likely, [&](Places places) {
      return tryOn(places.size(), filterFor(suspects.subspan(places.begin, places.size())));
    });
    auto saw = [&](Verdict verdict) {
      return std::ranges::any_of(std::span(finding_.trials).subspan(before), [&](const Trial& run) {
        return run.judgement.verdict == verdict;
      });
    };

    // The search spends no run on these two checks unless its answers were all alike, and those
    // are its shortest ways.
    if (saw(Verdict::Good) && !saw(Verdict::Bad)) {
      const Verdict uncured = tryOn(0, kNoShader);
      if (uncured == Verdict::Good) return Outcome::GoodWithoutCure;
      if (uncured == Verdict::NotJudged) return Outcome::NotJudged;
    }
    if (!saw(Verdict::Good) && saw(Verdict::Bad) && !cure_.skips() && !triesAllFirst) {
      tryOn(suspects.size(), "all");
    }

    if (found) {
      finding_.guilty = suspects[*found];
      return Outcome::Found;
    }
    if (saw(Verdict::NotJudged)) return Outcome::NotJudged;
    return saw(Verdict::Good) ? Outcome::NoSingleShader : Outcome::NoCure;
  }

  Verdict tryOn(size_t shaders, const std::string& filter) {
    const SettingValues settings = cure_.appliedTo(filter);
    for (const auto& [key, value] : settings) exportSetting(key, value);
    tell(fmt::format("run {}: the cure on {} of {} shaders", finding_.trials.size() + 1, shaders,
                     finding_.suspects.size()));
    return record({shaders, settings, judge_.run()});
  }

  Verdict record(const Trial& trial) {
    finding_.trials.push_back(trial);
    tell(fmt::format("run {}: {} ({})", finding_.trials.size(), nameOf(trial.judgement.verdict),
                     trial.judgement.grounds));
    return trial.judgement.verdict;
  }

  Judge judge_;
  Cure cure_;
  Finding finding_;
};

// Runs may have taken a person's afternoon.
void tellProgress(const Finding& finding) {
  if (const Trial* cure = finding.narrowestCure()) {
    tell("the narrowest good run so far: " + commandWith(cure->settings));
  }
}

}  // namespace

bool runBisect(const Launch& launch, const BisectOptions& options) {
  const Judge judge{launch.command, options.ask, options.test, currentEnvironment(),
                    options.timeout};
  prepareLaunch(launch.settings);
  Bisection bisection(judge, Cure(options.cures));
  const Activity activity("bisecting " + launch.command[0],
                          [&] { tellProgress(bisection.finding()); });
  catchInterrupts();
  try {
    bisection.run(options.dump);
  } catch (const Interrupted& interrupted) {
    tell("interrupted");
    tellProgress(bisection.finding());
    dieOf(interrupted);
  } catch (const Failure&) {
    tellProgress(bisection.finding());
    throw;
  }
  (options.json ? printFindingAsJson : printFinding)(bisection.finding());
  return bisection.finding().outcome == Outcome::Found;
}

}  // namespace underpass::tools
