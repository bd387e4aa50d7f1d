#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace underpass::tools {

// A program, which is looked for in PATH, and its arguments. No shell reads them.
using Command = std::vector<std::string>;
// Entries of the form NAME=value.
using Environment = std::vector<std::string>;

struct CannotStart : std::runtime_error {
  CannotStart(const std::string& program, int error);

  int status;  // As in a shell: 127 if there is no such program, and otherwise 126.
};

struct Interrupted {
  int signal;
};

struct Ending {
  int status = 0;
  int signal = 0;  // Other than 0 if one killed the process.
  bool hasTimedOut = false;

  std::string describe() const;
};

Environment currentEnvironment();

[[noreturn]] void become(Command command);

// Its standard output goes to standard error. It gets standard input only if that is a terminal,
// since the first of several runs would use up a pipe. With a timeout, in seconds, it gets none: it
// has a process group of its own, so that what a launcher has started is killed with it.
Ending runToEnd(Command command, Environment environment, unsigned timeout = 0);

// From now on Ctrl-C, SIGTERM and SIGHUP end the running child, and then throw Interrupted.
void catchInterrupts();
void throwIfInterrupted();
// Ends this process by the signal, which tells a calling shell to stop too.
[[noreturn]] void dieOf(Interrupted interrupted);

}  // namespace underpass::tools
