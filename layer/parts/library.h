#pragma once

#include "layer/pipeline/describe.h"
#include "layer/recipe/deep_copy.h"

// Graphics pipeline libraries. A fragment shader compiled alone cannot know what lowering will need
// of it, so we keep each library's state, and compile the whole pipeline when it is linked.
namespace underpass::layer {

// The state that one create info gave.
struct LibraryState {
  explicit LibraryState(IgnoredState ignored) : storage(std::move(ignored)) {}

  DeepCopy storage;
  const VkGraphicsPipelineCreateInfo* info = nullptr;
  GivenShaders shaders;
  Lifetimes::Hold layout;
  Lifetimes::Hold renderPass;
};

struct Library {
  // In the order of VkGraphicsPipelineLibraryFlagBitsEXT.
  enum Part : uint8_t { kVertexInput, kPreRasterization, kFragmentShader, kFragmentOutput };

  std::array<std::shared_ptr<const LibraryState>, 4> parts;  // Null where it has none.
  std::shared_ptr<const LibraryState> own;                   // That of its own create info.
  bool hasPlaceholders = false;  // Then the driver's copy of it cannot be linked.
};

// Throws ir::Error.
std::shared_ptr<const LibraryState> keepState(Device& device,
                                              const VkGraphicsPipelineCreateInfo& info);

// Whether it is a library, or links any.
bool involvesLibraries(const VkGraphicsPipelineCreateInfo& info);

// The parts that a create info describes and links.
ir::Result<Library> gatherLibrary(Device& device, const VkGraphicsPipelineCreateInfo& info);

}  // namespace underpass::layer
