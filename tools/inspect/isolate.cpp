#include "tools/inspect/isolate.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include "tools/files.h"
#include "tools/out_of_memory.h"

namespace underpass::tools {
namespace {

constexpr rlim_t kMaxSeconds = 30;
constexpr int kThrew = 1;
constexpr int kRanOutOfMemory = 2;

void limit(int resource, rlim_t soft, rlim_t hard) {
  const rlimit limits{soft, hard};
  setrlimit(resource, &limits);  // Fails only if the limit is already lower.
}

[[noreturn]] void runChild(int output, const std::function<std::string()>& work) {
  limit(RLIMIT_CORE, 0, 0);
  limit(RLIMIT_CPU, kMaxSeconds, kMaxSeconds + 1);
#ifndef __SANITIZE_ADDRESS__
  limit(RLIMIT_DATA, rlim_t{3} << 30, rlim_t{3} << 30);
#endif
  onOutOfMemory([] { _exit(kRanOutOfMemory); });
  std::set_terminate([] { std::abort(); });  // The default one prints.
  std::string result;
  int status = 0;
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

}  // namespace

std::string runIsolated(const std::string& library, const std::function<std::string()>& work) {
  std::signal(SIGCHLD, SIG_DFL);  // If our parent ignored it, the child's status would be lost.
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot run " + library);
  if (child == 0) {
    close(ends[0]);
    runChild(ends[1], work);
  }
  close(ends[1]);
  std::string result;
  char buffer[1 << 16];
  for (ssize_t count = 0; (count = read(ends[0], buffer, sizeof buffer)) > 0;) {
    result.append(buffer, count);
  }
  close(ends[0]);

  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kRanOutOfMemory) {
    throw Failure(library + " ran out of memory");
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
    throw Failure(library + " was killed, as happens when the system runs out of memory");
  }
  if (WIFSIGNALED(status)) throw Failure(library + " crashed: " + strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0) throw Failure(library + " failed: " + result);
  return result;
}

}  // namespace underpass::tools
