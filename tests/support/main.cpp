// The entry point of test programs that use Vulkan.

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "tests/support/device.h"
#include "tests/support/process.h"
#include "tests/support/selection.h"

namespace underpass::test {
namespace {

class ViolationCheck : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    for (const std::string& violation : std::exchange(journal().violations, {})) {
      ADD_FAILURE() << "reached the driver: " << violation;
    }
  }
};

// Closes the devices while a leak that validation reports can still fail the run.
class SharedDevices : public testing::Environment {
  void TearDown() override { closeSharedDevices(); }
};

void forgetVulkanVariables() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("VK_") && !text.starts_with("VK_LOADER_DEBUG=") &&
        !text.starts_with("VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=")) {
      names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

}  // namespace
}  // namespace underpass::test

int main(int argc, char** argv) {
  using namespace underpass::test;
  testing::InitGoogleTest(&argc, argv);

  // Keep out the user's layers, settings files and caches. Only an argument such as
  // VK_UNDERPASS_SCRATCH_MIB=1 sets a variable, for the stacks that do not set it themselves.
  forgetVulkanVariables();
  std::vector<std::string> options;
  for (char* argument : std::span(argv + 1, argv + argc)) {
    if (std::string_view(argument).starts_with("VK_UNDERPASS_")) {
      putenv(argument);
    } else {
      options.emplace_back(argument);
    }
  }
  if (!selectTests(options)) return 2;
  const TemporaryFolder home;
  const ScopedVariable data("XDG_DATA_HOME", home.path());
  const ScopedVariable config("XDG_CONFIG_HOME", home.path());
  const ScopedVariable cache("XDG_CACHE_HOME", home.path());
  const ScopedVariable implicitLayers("VK_LOADER_LAYERS_DISABLE", "~implicit~");

  testing::UnitTest::GetInstance()->listeners().Append(new ViolationCheck);
  testing::AddGlobalTestEnvironment(new SharedDevices);
  return RUN_ALL_TESTS();
}
