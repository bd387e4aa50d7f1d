#pragma once

#include "tools/launch/environment.h"
#include "tools/launch/judge.h"
#include "tools/launch/suspects.h"

// What bisect has learnt, and how it says so.
namespace underpass::tools {

enum class Outcome { Found, NoSingleShader, NoCure, GoodWithoutCure, NotJudged };

struct Trial {
  size_t shaders;  // How many of the suspects got the cure.
  SettingValues settings;
  Judgement judgement;
};

struct Finding {
  Outcome outcome = Outcome::NotJudged;
  std::vector<Suspect> suspects;
  std::optional<Suspect> guilty;
  bool curesWholePipelines = false;
  std::vector<Trial> trials;

  // The good run in which the fewest shaders, but some, got the cure.
  const Trial* narrowestCure() const;
};

const char* nameOf(Verdict verdict);
// "underpass run --skip 3fa9 -- ..."
std::string commandWith(const SettingValues& settings);

void printFinding(const Finding& finding);
void printFindingAsJson(const Finding& finding);

}  // namespace underpass::tools
