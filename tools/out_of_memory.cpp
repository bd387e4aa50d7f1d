#include "tools/out_of_memory.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>

#include "tools/inspect/printable.h"

namespace underpass::tools {
namespace {

constexpr size_t kReserveBytes = 256 << 10;

int exitStatus;
std::atomic<void*> reserve;  // For cleaning up.
// A thread that runs out keeps it, so activities stay and other threads wait for the exit.
std::mutex activitiesMutex;
const Activity* newest;

}  // namespace

void exitWhenOutOfMemory(int status) {
  exitStatus = status;
  reserve = std::malloc(kReserveBytes);
  std::set_new_handler(Activity::runOutOfMemory);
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
