#pragma once

#include "tools/launch/process.h"
#include "tools/launch/search.h"

namespace underpass::tools {

struct Judgement {
  Verdict verdict;
  std::string grounds;  // Such as "exit status 1".
};

// Runs a command in this process's environment, and says whether the run was good.
struct Judge {
  Command command;
  bool asks = false;
  std::string test;             // A shell command that judges a run that succeeds, or empty.
  Environment testEnvironment;  // Without the layer.
  unsigned timeout = 0;         // For the command, in seconds.

  Judgement run() const;
  // For the run that shows the fault. If the command cannot tell and a person is there, this and
  // all later runs are put to the person.
  Judgement runFirst();
};

}  // namespace underpass::tools
