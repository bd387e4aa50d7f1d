// What an entry point asks of a driver, beyond its module's capabilities.
#pragma once

#include <vulkan/vulkan_core.h>

#include "tests/support/test_driver/spirv_words.h"

namespace underpass::test::driver {

struct ShaderNeeds {
  bool writesMemory = false;  // Buffers or images, by stores or atomics.
  uint64_t invocations = 0;   // In a workgroup.
  uint64_t sharedBytes = 0;   // Without padding.
  // One past the last that is used for each vertex or fragment.
  uint64_t inputLocations = 0;
  uint64_t outputLocations = 0;
};

// A size that is an expression of specialization constants counts as 0.
ShaderNeeds needsOf(std::span<const uint32_t> code, spv::ExecutionModel model,
                    std::string_view entryPoint, const VkSpecializationInfo* specialization);

}  // namespace underpass::test::driver
