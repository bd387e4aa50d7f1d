#pragma once

#include <vulkan/vulkan_core.h>

#include <spirv/unified1/spirv.hpp>
#include <string>

#include "layer/core/objects.h"

namespace underpass::layer {

struct Device;

inline constexpr size_t kHashDigits = 16;

// A shader object's binary holds the application's SPIR-V, under this id. The driver's own would be
// of a placeholder, or right only under one set of settings.
inline constexpr char kShaderBinaryId[VK_UUID_SIZE + 1] = "Underpass SPIR-V";
inline constexpr uint32_t kShaderBinaryVersion = 1;

// XXH3, in hexadecimal. Users keep files that are named by it.
std::string hashOf(std::string_view bytes);
// "vert", "frag" and so on, as in those files' names.
std::string_view suffixOf(spv::ExecutionModel stage);

// The layer's copy of a module: the application's dies with the call that gave it.
struct ShaderCode {
  std::vector<uint32_t> words;
  std::string hash;
  std::vector<spv::ExecutionModel> stages;
  bool needsLowering = false;
  bool mayCapture = false;
  bool mayWriteLayer = false;
};

struct ShaderModule {
  std::shared_ptr<const ShaderCode> code;
  std::string debugName;
};

// Of a shader module, or of a shader object. A new name makes a new ShaderModule.
struct ShaderRecord : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_SHADER_MODULE;

  // A draw may need the shader while another thread names it.
  std::shared_ptr<const ShaderModule> module() const {
    const std::lock_guard lock(mutex_);
    return module_;
  }
  void setModule(std::shared_ptr<const ShaderModule> module) {
    const std::lock_guard lock(mutex_);
    module_.swap(module);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const ShaderModule> module_;
};

// Sets `standIn` to what the driver must get in its place, if anything. Throws an ir::Error that
// names the shader.
std::shared_ptr<const ShaderModule> inspectShader(const Device& device,
                                                  const VkShaderModuleCreateInfo& info,
                                                  std::vector<uint32_t>* standIn = nullptr);
// From its handle or its inline code. Throws ir::Error.
std::shared_ptr<const ShaderModule> moduleOf(const Device& device,
                                             const VkPipelineShaderStageCreateInfo& stage);
// Whether the stage has only an identifier of its code.
bool lacksCode(const VkPipelineShaderStageCreateInfo& stage);

void hookShaderModules(Device& device);

}  // namespace underpass::layer
