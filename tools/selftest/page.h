#pragma once

#include "tools/offscreen/image.h"

namespace underpass::tools::selftest {

// How far a channel may be from the reference: a colour is rounded twice on its way.
inline constexpr int kTolerance = 1;

// One picture, from a process of its own.
struct Attempt {
  offscreen::Image picture;  // Empty if it was not drawn.
  std::string problem;       // Why not.
  std::string log;           // What the layer and the driver have printed.
  double milliseconds = 0;
  bool isLacking = false;  // The problem is only that the GPU lacks something.
};

struct Result {
  enum class Verdict { Right, Wrong, NotTested };

  std::string feature;
  Verdict verdict;
  std::string remark;
  Attempt reference, emulated;
};

const char* nameOf(Result::Verdict verdict);

// One HTML file that loads nothing, and has no script.
std::string pageOf(const std::string& summary, const std::string& facts,
                   const std::vector<Result>& results);

}  // namespace underpass::tools::selftest
