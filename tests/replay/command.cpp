#include "tests/replay/command.h"

#include "tests/support/mesa.h"

#include <sys/wait.h>

#include <cstdio>
#include <stdexcept>

namespace underpass::test {

Outcome replay(const std::string& arguments, const std::string& environment) {
  const std::string line = "ulimit -c 0; exec env VK_ICD_FILENAMES='" LAVAPIPE_MANIFEST
                           "' VK_LAYER_PATH='" LAYER_PATH "' " +
                           environment + " '" UNDERPASS_COMMAND "' replay " + arguments + " 2>&1";
  std::FILE* pipe = popen(line.c_str(), "r");
  if (!pipe) throw std::runtime_error("cannot run " + line);
  std::string output;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  const int status = pclose(pipe);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), output};
}

}  // namespace underpass::test
