#include "tools/out_of_memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>

#include "tools/printable.h"

namespace underpass::tools {
namespace {

// When the heap cannot grow in place, malloc asks the system for a mebibyte at a time.
constexpr size_t kReserveBytes = 2 << 20;

int exitStatus;
std::atomic<void*> reserve;  // For cleaning up.
// A thread that runs out keeps it, so activities stay and other threads wait for the exit.
std::mutex activitiesMutex;
const Activity* newest;

// Drivers and SPIRV-Cross call malloc, and abort or use the null pointer if it fails.
void onCrash(int signal) {
  if (errno == ENOMEM) std::get_new_handler()();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void onOutOfMemory(void (*end)()) {
  std::set_new_handler(end);
  errno = 0;
  for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, onCrash);
}

void exitWhenOutOfMemory(int status) {
  exitStatus = status;
  reserve = std::malloc(kReserveBytes);
  onOutOfMemory(Activity::runOutOfMemory);
}

std::string memoryLimitNote() {
  rlim_t least = RLIM_INFINITY;
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) least = std::min(least, limit.rlim_cur);
  }
  if (least == RLIM_INFINITY) return {};
  return "; it may have run out of memory, which is limited to " + std::to_string(least >> 20) +
         " MiB";
}

Activity::Activity(const std::string& work, std::function<void()> cleanUp)
    : message_(" while " + printableName(work)), cleanUp_(std::move(cleanUp)), outer_(newest) {
  const std::scoped_lock lock(activitiesMutex);
  newest = this;
}

Activity::~Activity() {
  const std::scoped_lock lock(activitiesMutex);
  newest = outer_;
}

void Activity::runOutOfMemory() {
  activitiesMutex.lock();
  std::set_new_handler([] { _exit(exitStatus); });
  std::free(reserve);
  std::fprintf(stderr, "underpass: ran out of memory%s\n", newest ? newest->message_.c_str() : "");
  for (const Activity* activity = newest; activity; activity = activity->outer_) {
    if (activity->cleanUp_) activity->cleanUp_();
  }
  _exit(exitStatus);
}

}  // namespace underpass::tools
