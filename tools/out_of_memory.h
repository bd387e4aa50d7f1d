#pragma once

#include <functional>
#include <string>

// A failed allocation ends the command on the spot. As an exception it would be swallowed by
// streams and libraries, which then cut their output short, or would abort a driver's thread.
namespace underpass::tools {

// From now on `end` is called, in any thread, if `new` fails or if a crash follows a failed
// `malloc`. It must not return.
void onOutOfMemory(void (*end)());
// The same, to say what the command was doing and exit with `status`.
void exitWhenOutOfMemory(int status);

// For the end of a failure's message, since the loader does not say that a driver did not fit.
// Empty if the process has no limit on its memory.
std::string memoryLimitNote();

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
