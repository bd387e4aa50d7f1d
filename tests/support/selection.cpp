#include "tests/support/selection.h"

#include <fnmatch.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "tests/support/instance.h"

namespace underpass::test {
namespace {

std::string chosenProfile;

bool meets(const std::string& profile, const std::string& need) {
  if (need == "unplayed") return false;
  if (need.starts_with('+') || need.starts_with('-')) {
    return lacks({.hide = "", .play = profile}, need.substr(1)) == need.starts_with('-');
  }
  Stack reference = native();
  reference.play = profile;
  return !lacks(reference, need);
}

// The patterns of the tests that need something which the profile cannot give.
std::vector<std::string> beyond(const std::string& profile) {
  std::vector<std::string> patterns;
  std::ifstream file(NEEDS_FILE);
  if (!file) throw std::runtime_error("cannot read " NEEDS_FILE);
  bool met = true;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    for (std::string word; words >> word;) {
      if (word.ends_with(':')) {
        met = meets(profile, word.substr(0, word.size() - 1));
      } else if (!met) {
        patterns.push_back(word);
      }
    }
  }
  return patterns;
}

std::vector<std::string> testNames() {
  std::vector<std::string> names;
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  for (int i = 0; i < all.total_test_suite_count(); ++i) {
    const testing::TestSuite& suite = *all.GetTestSuite(i);
    for (int j = 0; j < suite.total_test_count(); ++j) {
      names.push_back(std::string(suite.name()) + "." + suite.GetTestInfo(j)->name());
    }
  }
  return names;
}

bool hasOtherPlatform(const std::string& test, const std::vector<std::string>& tests) {
  const std::string stem = test.substr(0, test.rfind('/') + 1);
  return std::ranges::any_of(
      tests, [&](const std::string& other) { return other != test && other.starts_with(stem); });
}

void leaveOut(const std::string& test) {
  std::string filter = GTEST_FLAG_GET(filter);
  filter += (filter.find('-') == std::string::npos ? "-" : ":") + test;
  GTEST_FLAG_SET(filter, filter);
}

bool usage(const std::string& argument) {
  std::cerr << argument << " is neither --play=PROFILE nor --beyond=PROFILE. The profiles are:";
  for (const auto& file : std::filesystem::directory_iterator(PROFILE_FOLDER)) {
    std::cerr << " " << file.path().stem().string();
  }
  std::cerr << "\n";
  return false;
}

}  // namespace

std::string profileOfPlayedPlatform() {
  return chosenProfile.empty() ? "panvk-g610" : chosenProfile;
}

bool selectTests(const std::vector<std::string>& arguments) {
  bool complement = false;
  for (const std::string& argument : arguments) {
    if (argument == "--help") return true;
    chosenProfile = argument.substr(argument.find('=') + 1);
    complement = argument.starts_with("--beyond=");
    if (!(complement || argument.starts_with("--play=")) ||
        !std::filesystem::exists(PROFILE_FOLDER "/" + chosenProfile + ".ini")) {
      return usage(argument);
    }
  }
  if (!complement) playedProfile() = chosenProfile;

  const std::vector<std::string> patterns = beyond(profileOfPlayedPlatform());
  const std::vector<std::string> tests = testNames();
  for (const std::string& test : tests) {
    const bool onPlatform = test.ends_with(std::string("/") + kPlayedPlatform);
    const bool fits = std::ranges::none_of(patterns, [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), test.c_str(), 0) == 0;
    });
    if (!fits && onPlatform && chosenProfile.empty() && !hasOtherPlatform(test, tests)) {
      std::cerr << test << " needs what its only platform lacks, and would never run\n";
      return false;
    }
    const bool played = onPlatform || !chosenProfile.empty();
    if (complement ? fits || onPlatform : played && !fits) leaveOut(test);
  }
  return true;
}

}  // namespace underpass::test
