#pragma once

#include "layer/services/pipelines/pipelines.h"
#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {

// An application's shader object. Its neighbours are known only at a draw, so it keeps all that it
// takes to create variants then.
struct ShaderObject : ShaderRecord {
  static constexpr auto kType = VK_OBJECT_TYPE_SHADER_EXT;
  using Set = std::vector<std::shared_ptr<ShaderObject>>;  // In the order of its stages.

  // `given` holds SPIR-V. Throws ir::Error.
  ShaderObject(const Device& device, const VkShaderCreateInfoEXT& given);

  ShaderStage stage() const;

  const uint64_t serial;  // Unlike a handle, it is never used again.
  Copier copier;
  VkShaderCreateInfoEXT info;  // Without its code, and not linked.
  const VkPipelineClipPlanesCreateInfoUNDERPASS* planes;
  std::vector<std::shared_ptr<const Object>> layouts;
  VkShaderEXT handle = VK_NULL_HANDLE;
  bool isPlaceholder = false;  // The driver's object has none of the code.

  struct KeptProgram {
    std::vector<std::weak_ptr<ShaderObject>> members;
    std::shared_ptr<const Program> program;
  };
  OnceMap<std::vector<uint64_t>, KeptProgram> programs;  // Of the sets that start with it.
  // By their code, so that each serves every set that needs the same.
  OnceMap<std::string, std::pair<VkShaderEXT, Cleanup>> compiled;
};

// That of a pipeline with these stages, in which all is dynamic.
GraphicsState stateOf(const Device& device, const ShaderObject::Set& set);
std::shared_ptr<const Program> programOfBoundShaders(CommandBuffer& buffer);

struct ShaderObjects {
  bool mayCoverLoosely;  // By coarse shading or conservative rasterization.
};

}  // namespace underpass::layer
