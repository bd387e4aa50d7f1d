#include <cstdio>

#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {
namespace {

std::mutex journalMutex;
Journal journal;
bool started = false;

}  // namespace

void record(const std::function<void(Journal&)>& write) {
  const std::lock_guard lock(journalMutex);
  if (started) write(journal);
}

void reportViolation(std::string_view command, std::string_view what, const std::string& detail) {
  std::string text = std::string(command).append(" uses ").append(what);
  if (!detail.empty()) text += " (" + detail + ")";
  std::fprintf(stderr, "UNDERPASS_TEST_DRIVER: violation: %s\n", text.c_str());
  record([&](Journal& to) { to.violations.push_back(text); });
}

extern "C" [[gnu::visibility("default")]] Journal* underpassTestDriverStartJournal() {
  const std::lock_guard lock(journalMutex);
  started = true;
  return &journal;
}

extern "C" [[gnu::visibility("default")]] bool underpassTestDriverLacks(const char* name) {
  return Played::fromEnvironment().value().lacks(name);
}

}  // namespace underpass::test::driver
