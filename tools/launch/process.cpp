#include "tools/launch/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <system_error>

namespace underpass::tools {
namespace {

std::atomic<int> interruptingSignal;
std::atomic<pid_t> runningChild;  // Negative for a process group.
std::atomic<bool> hasTimedOut;

void onTimeout(int /*signal*/) {
  if (const pid_t child = runningChild) hasTimedOut = kill(child, SIGKILL) == 0;
}

void onInterrupt(int signal, siginfo_t* info, void* /*context*/) {
  const bool isRepeated = interruptingSignal.exchange(signal) != 0;
  const pid_t child = runningChild;
  if (child == 0) return;
  if (isRepeated) {
    kill(child, SIGKILL);
  } else if (child < 0 || info->si_code != SI_KERNEL) {  // The terminal's reach our own group.
    kill(child, signal);
  }
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

}  // namespace

CannotStart::CannotStart(const std::string& program, int error)
    : std::runtime_error("cannot run " + program + ": " + std::generic_category().message(error)),
      status(error == ENOENT ? 127 : 126) {}

std::string Ending::describe() const {
  if (hasTimedOut) return "the timeout";
  if (signal == 0) return "exit status " + std::to_string(status);
  return "signal " + std::to_string(signal) + ", " + strsignal(signal);
}

Environment currentEnvironment() {
  Environment entries;
  for (char** entry = environ; *entry; ++entry) entries.emplace_back(*entry);
  return entries;
}

void become(Command command) {
  std::fflush(nullptr);
  const std::vector<char*> arguments = pointersTo(command);
  execvp(command[0].c_str(), arguments.data());
  throw CannotStart(command[0], errno);
}

Ending runToEnd(Command command, Environment environment, unsigned timeout) {
  throwIfInterrupted();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  if (timeout > 0 || !isatty(STDIN_FILENO)) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (timeout > 0) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &files, &attributes,
                                 pointersTo(command).data(), pointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw CannotStart(command[0], error);

  runningChild = timeout > 0 ? -child : child;
  if (interruptingSignal != 0) kill(runningChild, interruptingSignal);  // It came during the start.
  hasTimedOut = false;
  std::signal(SIGALRM, onTimeout);
  alarm(timeout);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  runningChild = 0;
  alarm(0);
  throwIfInterrupted();
  return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status), .hasTimedOut = hasTimedOut}
                             : Ending{.status = WEXITSTATUS(status)};
}

void catchInterrupts() {
  // Without SA_RESTART, so that waiting for an answer ends too.
  struct sigaction action = {};
  action.sa_sigaction = onInterrupt;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What nohup ignores stays ignored.
    if (std::signal(signal, SIG_IGN) != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

void throwIfInterrupted() {
  if (interruptingSignal != 0) throw Interrupted{interruptingSignal};
}

void dieOf(Interrupted interrupted) {
  std::fflush(nullptr);
  std::signal(interrupted.signal, SIG_DFL);
  std::raise(interrupted.signal);
  _exit(128 + interrupted.signal);
}

}  // namespace underpass::tools
