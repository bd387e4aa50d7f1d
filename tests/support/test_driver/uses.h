// Checks one call against the played driver.
#pragma once

#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {

// Each function reports a violation, and returns false, if the driver lacks what the call uses.
class Uses {
 public:
  Uses(void* dispatchable, const char* command)
      : device(deviceOf(dispatchable)), dispatchable_(dispatchable), command_(command) {}

  // Only for a call that records a command.
  VkCommandBuffer commands() const { return static_cast<VkCommandBuffer>(dispatchable_); }

  // Anything that Played knows by name.
  bool feature(std::string_view name, bool used = true) const;
  bool value(std::string_view enumeration, int64_t value) const;
  void flags(std::string_view enumeration, VkFlags flags) const;
  void chain(const void* chain) const;
  void limit(std::string_view name, uint64_t used) const;
  // For what Played does not know by name.
  void report(std::string_view what) const { reportViolation(command_, what); }

  Device& device;

 private:
  void* dispatchable_;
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
void useDivisor(const Uses& uses, uint32_t divisor);

// The parts of its state that the pipeline or library has.
VkGraphicsPipelineLibraryFlagsEXT partsOf(const VkGraphicsPipelineCreateInfo& info);
// Null if it is dynamic or ignored, or belongs to another library.
const VkPipelineVertexInputStateCreateInfo* vertexInputOf(const VkGraphicsPipelineCreateInfo& info);
std::span<const VkVertexInputBindingDivisorDescription> divisorsOf(
    const VkPipelineVertexInputStateCreateInfo& input);
void useFixedState(const Uses& uses, const VkGraphicsPipelineCreateInfo& info);

}  // namespace underpass::test::driver
