#pragma once

#include <functional>
#include <string>

// A failed allocation ends the command on the spot. As an exception it would be swallowed by
// streams and libraries, which then cut their output short, or would abort a driver's thread.
namespace underpass::tools {

// From now on, in every thread: says what the command was doing, and exits with `status`.
void exitWhenOutOfMemory(int status);

// Names the main thread's work while it exists, as in "reading a.spv". The newest one counts.
class Activity {
 public:
  // `cleanUp` runs before such an exit, since no destructor does.
  explicit Activity(const std::string& work, std::function<void()> cleanUp = {});
  ~Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

  [[noreturn]] static void runOutOfMemory();

 private:
  std::string message_;
  std::function<void()> cleanUp_;
  const Activity* outer_;
};

}  // namespace underpass::tools
