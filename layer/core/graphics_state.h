#pragma once

#include "layer/core/device.h"
#include "layer/core/draw_state.h"
#include "layer/vk/copier.h"

namespace underpass::layer {

struct ShaderModule;
struct GraphicsLibrary;

struct ShaderStage {
  VkPipelineShaderStageCreateInfo info;  // Its module is null unless the application's is alive.
  std::shared_ptr<const ShaderModule> module;
};

// A deep copy in which whatever Vulkan ignores is null.
VkGraphicsPipelineCreateInfo& copyPipeline(Copier& copier, const Device& device,
                                           const VkGraphicsPipelineCreateInfo& info);

// The state of a graphics pipeline, or of some of its parts. It owns all that it points to. It is
// filled from a create info or merged from libraries, pipeline steps edit it, and it emits the
// create info that the driver gets. Edits never reach a copy of it.
class GraphicsState {
 public:
  using Info = VkGraphicsPipelineCreateInfo;

  // The stages' ShaderModules are left for the caller.
  static GraphicsState fill(const Device& device, const Info& info);
  static GraphicsState merge(const Device& device, const GraphicsLibrary& library);
  Info emit();

  // Its stages and its dynamic state are not kept up to date here.
  const Info& info() const { return info_; }
  VkFlags64 flags() const { return pipelineFlags(info_.flags, info_.pNext); }
  bool isDynamic(VkDynamicState state) const { return std::ranges::count(dynamic_, state) > 0; }
  const ShaderStage* stage(VkShaderStageFlagBits bit) const;

  // These say that the driver cannot get the application's own create info.
  Info& edit() {
    isEdited = true;
    return info_;
  }
  // The struct that this member points to, or a blank one if there is none.
  template <class T>
  T& edit(const T* Info::*member) {
    const T blank{kStructureType<T>};
    T* own = copier->copy(info_.*member ? info_.*member : &blank, 1);
    edit().*member = own;
    return *own;
  }
  void setVertexInput(const VertexInput& input);
  void makeStatic(std::initializer_list<VkDynamicState> states);
  void makeDynamic(std::initializer_list<VkDynamicState> states);
  // For compiling outside the application's call.
  void dropFlagsOfCall();

  std::shared_ptr<Copier> copier;
  VkGraphicsPipelineLibraryFlagsEXT parts = 0;
  std::vector<ShaderStage> stages;
  DrawState fixed;  // As the application gave it.
  bool isEdited = false;
  // A struct whose copy was good only during the call that gave it.
  std::optional<VkStructureType> lost;

 private:
  explicit GraphicsState(const Device& device) : copier(std::make_shared<Copier>(device.log)) {}
  void readFixedState();
  void setFlags(VkFlags64 flags);
  void takePart(VkFlags part, const GraphicsState& source);
  void takeChain(const GraphicsState& source);
  void settleChains(const GraphicsLibrary& library);

  Info info_{};
  std::vector<VkDynamicState> dynamic_;
  std::vector<std::shared_ptr<const void>> kept_;
};

// What a pipeline was made of. An ordinary one has the same state in every place.
struct GraphicsLibrary {
  // In the order of VkGraphicsPipelineLibraryFlagBitsEXT. Null where it has none.
  std::array<std::shared_ptr<const GraphicsState>, 4> parts;
  std::shared_ptr<const GraphicsState> own;  // That of its own create info.
};

}  // namespace underpass::layer
