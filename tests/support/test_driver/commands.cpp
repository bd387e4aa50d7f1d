// Counts the commands that an emulation adds.

#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {

#define UNDERPASS_COUNT(command, counter)                                   \
  UNDERPASS_HOOK(command, [](VkCommandBuffer commands, auto... arguments) { \
    record([](Journal& to) { ++to.counter; });                              \
    UNDERPASS_NEXT(deviceOf(commands), command)(commands, arguments...);    \
  })

std::span<const Hook> commandHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_COUNT(vkCmdPipelineBarrier, barriers),
      UNDERPASS_COUNT(vkCmdPipelineBarrier2, barriers),
      UNDERPASS_COUNT(vkCmdPipelineBarrier2KHR, barriers),
      UNDERPASS_COUNT(vkCmdDispatch, dispatches),
      UNDERPASS_COUNT(vkCmdDispatchBase, dispatches),
      UNDERPASS_COUNT(vkCmdDispatchIndirect, dispatches),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
