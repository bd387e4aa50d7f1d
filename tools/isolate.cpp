#include "tools/isolate.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <optional>
#include <system_error>

#include "tools/files.h"
#include "tools/out_of_memory.h"

namespace underpass::tools {
namespace {

constexpr rlim_t kMaxSeconds = 30;
// Not the usual statuses, with which a driver may end the child by itself.
constexpr int kFinished = 100;
constexpr int kThrew = 101;
constexpr int kRanOutOfMemory = 102;

void limit(int resource, rlim_t soft, rlim_t hard) {
  const rlimit limits{soft, hard};
  setrlimit(resource, &limits);  // Fails only if the limit is already lower.
}

[[noreturn]] void runChild(int output, const std::function<std::string()>& work) {
  limit(RLIMIT_CORE, 0, 0);
  onOutOfMemory([] { _exit(kRanOutOfMemory); });
  std::set_terminate([] { std::abort(); });  // The default one prints.
  std::string result;
  int status = kFinished;
  try {
    result = work();
  } catch (const std::exception& error) {
    result = error.what();
    status = kThrew;
  }
  for (std::string_view rest = result; !rest.empty();) {
    const ssize_t written = write(output, rest.data(), rest.size());
    if (written < 0) _exit(kThrew);
    rest.remove_prefix(written);
  }
  _exit(status);
}

// Nothing if it has not ended in time.
std::optional<std::string> readAll(int input, std::chrono::seconds timeout) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + timeout;
  std::string bytes;
  char buffer[1 << 16];
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    pollfd waiting{input, POLLIN};
    if (left.count() <= 0 || poll(&waiting, 1, static_cast<int>(left.count())) == 0) return {};
    const ssize_t count = read(input, buffer, sizeof buffer);
    if (count <= 0) return bytes;
    bytes.append(buffer, count);
  }
}

}  // namespace

std::string runIsolated(const std::string& subject, std::chrono::seconds timeout,
                        const std::function<std::string()>& work) {
  std::fflush(nullptr);           // The child would write it again, if a driver calls exit.
  std::signal(SIGCHLD, SIG_DFL);  // If our parent ignored it, the child's status would be lost.
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot run " + subject);
  if (child == 0) {
    close(ends[0]);
    runChild(ends[1], work);
  }
  close(ends[1]);
  const std::optional<std::string> result = readAll(ends[0], timeout);
  close(ends[0]);
  if (!result) {
    kill(child, SIGKILL);  // Not awaited, since a process can be stuck in a GPU's kernel driver.
    throw Failure(subject + " hung: it was stopped after " + std::to_string(timeout.count()) +
                  " s");
  }

  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kRanOutOfMemory) {
    throw Failure(subject + " ran out of memory");
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
    throw Failure(subject + " was killed, as happens when the system runs out of memory");
  }
  if (WIFSIGNALED(status)) throw Failure(subject + " crashed: " + strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == kThrew) throw Failure(subject + " failed: " + *result);
  if (WEXITSTATUS(status) != kFinished) {
    throw Failure(subject + " exited with status " + std::to_string(WEXITSTATUS(status)));
  }
  return *result;
}

std::string runLibrary(const std::string& library, const std::function<std::string()>& work) {
  return runIsolated(library, std::chrono::hours(1), [&] {
    limit(RLIMIT_CPU, kMaxSeconds, kMaxSeconds + 1);
#ifndef __SANITIZE_ADDRESS__
    limit(RLIMIT_DATA, rlim_t{3} << 30, rlim_t{3} << 30);
#endif
    return work();
  });
}

}  // namespace underpass::tools
