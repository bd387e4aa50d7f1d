#pragma once

#include <chrono>
#include <future>
#include <map>
#include <mutex>

#include "layer/debug/dump/at_exit.h"
#include "layer/debug/dump/dump_folder.h"
#include "layer/services/programs/draw_observer.h"

namespace underpass::layer {

// Writes what one device draws: the counts of each pipeline, and the vertices of chosen draws. Safe
// to use from any thread.
class DrawFiles {
 public:
  explicit DrawFiles(const DumpFolder& folder);
  ~DrawFiles();

  // Pipelines with the same id share one.
  std::shared_ptr<DrawObserver> observerOf(const std::string& id);
  // Does nothing soon after the last time, unless the device or the process ends.
  void writeCounts(bool isLast = false);

 private:
  class Pipeline;

  const DumpFolder& folder_;
  const std::string file_;
  std::timed_mutex mutex_;
  std::map<std::string, std::shared_ptr<Pipeline>> pipelines_;
  std::atomic<bool> hasChanged_ = false;
  std::atomic<uint32_t> savedDraws_ = 0;
  const std::chrono::steady_clock::time_point created_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point nextWrite_;
  const AtExit atExit_{[this](std::thread::id) { writeCounts(true); }};
  std::promise<void> ends_;
  std::thread writer_;  // For programs that record nothing more, and are killed in the end.
};

}  // namespace underpass::layer
