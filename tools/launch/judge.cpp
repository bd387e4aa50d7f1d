#include "tools/launch/judge.h"

#include <unistd.h>

#include <iostream>

#include "common/text.h"
#include "tools/files.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

constexpr int kCannotJudge = 125;
constexpr int kShellCannotRun = 126;
constexpr int kShellCannotFind = 127;

Verdict verdictOf(Ending ending) {
  if (ending.signal != 0) return Verdict::Bad;
  if (ending.status == kCannotJudge) return Verdict::NotJudged;
  return ending.status == 0 ? Verdict::Good : Verdict::Bad;
}

// Nothing if the person wants to see the run again.
std::optional<Judgement> askPerson(Ending ending) {
  if (ending.signal != 0 || ending.status != 0) tell("it ended with " + ending.describe());
  while (true) {
    std::cerr << "Was that run good or bad? [good, bad, unsure, repeat, quit] " << std::flush;
    std::string line;
    const bool answered = static_cast<bool>(std::getline(std::cin, line));
    if (!answered || !isatty(STDIN_FILENO)) std::cerr << '\n';
    throwIfInterrupted();
    const std::string answer = lowerCase(trim(line));
    auto is = [&](std::string_view word) { return !answer.empty() && word.starts_with(answer); };
    if (!answered || is("quit")) throw Failure("stopped without an answer");
    if (is("good")) return Judgement{Verdict::Good, "your answer"};
    if (is("bad")) return Judgement{Verdict::Bad, "your answer"};
    if (is("unsure")) return Judgement{Verdict::NotJudged, "your answer"};
    if (is("repeat")) return {};
  }
}

}  // namespace

Judgement Judge::run() const {
  while (asks) {
    if (auto answer = askPerson(runToEnd(command, currentEnvironment(), timeout))) return *answer;
  }
  const Ending ending = runToEnd(command, currentEnvironment(), timeout);
  // After a failure the test would look at what an earlier run left. A launcher script turns a
  // crash into an exit status.
  const Verdict own = verdictOf(ending);
  if (test.empty() || own != Verdict::Good) return {own, ending.describe()};
  const Ending tested = runToEnd({"/bin/sh", "-c", test}, testEnvironment);
  if (tested.status == kShellCannotRun || tested.status == kShellCannotFind) {
    throw Failure("the shell cannot run the test (" + tested.describe() +
                  "): " + printableName(test));
  }
  return {verdictOf(tested), "the test's " + tested.describe()};
}

Judgement Judge::runFirst() {
  Judgement judgement = run();
  if (judgement.verdict != Verdict::Good || asks || !test.empty() || !isatty(STDIN_FILENO)) {
    return judgement;
  }
  tell("the command succeeded, so it is no test of the fault: you will be asked about each run");
  asks = true;
  const std::optional<Judgement> answer = askPerson({});
  return answer ? *answer : run();
}

}  // namespace underpass::tools
