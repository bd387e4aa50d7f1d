#pragma once

#include <functional>
#include <thread>

namespace underpass::layer {

// Runs an action if the process exits cleanly while this exists. Many programs destroy nothing.
class AtExit {
 public:
  // It is told which thread exits, and runs at once if one already does.
  using Action = std::function<void(std::thread::id exiting)>;

  explicit AtExit(Action action);
  AtExit(const AtExit&) = delete;
  // Waits for the action, if that is running.
  ~AtExit();

 private:
  Action action_;
};

}  // namespace underpass::layer
