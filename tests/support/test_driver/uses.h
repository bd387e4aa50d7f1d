// Checks one call against the played driver.
#pragma once

#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {

// Each function reports a violation, and returns false, if the driver lacks what the call uses.
class Uses {
 public:
  Uses(const void* dispatchable, const char* command)
      : device(deviceOf(dispatchable)), command_(command) {}

  // Anything that Played knows by name.
  bool feature(std::string_view name, bool used = true) const;
  bool value(std::string_view enumeration, int64_t value) const;
  void flags(std::string_view enumeration, VkFlags flags) const;
  void chain(const void* chain) const;
  void limit(std::string_view name, uint64_t used) const;

  Device& device;

 private:
  const char* command_;
};

// Calls `inspect(uses, the other arguments...)`, and then the command whatever that found.
#define UNDERPASS_INSPECT(command, inspect)                           \
  UNDERPASS_HOOK(command, [](auto owner, auto... arguments) {         \
    const Uses uses(owner, #command);                                 \
    inspect(uses, arguments...);                                      \
    return UNDERPASS_NEXT(uses.device, command)(owner, arguments...); \
  })

// What a pipeline sets and what a command sets go through the same checks.
void useTopology(const Uses& uses, VkPrimitiveTopology topology);
void usePolygonMode(const Uses& uses, VkPolygonMode mode);
void useViewports(const Uses& uses, uint32_t count);
void useStream(const Uses& uses, uint32_t stream);

// The parts of its state that the pipeline or library has.
VkGraphicsPipelineLibraryFlagsEXT partsOf(const VkGraphicsPipelineCreateInfo& info);
void useFixedState(const Uses& uses, const VkGraphicsPipelineCreateInfo& info);

}  // namespace underpass::test::driver
