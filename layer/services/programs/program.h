#pragma once

#include "layer/core/bound_state.h"
#include "layer/core/objects.h"
#include "layer/services/programs/draw_observer.h"
#include "passes/core/fetch_state.h"

namespace underpass::passes {
struct PipelineState;
}

namespace underpass::layer {

class CommandBuffer;
class DrawEncoder;
struct Program;
struct Variant;

struct VertexBufferOverride {
  uint32_t binding;
  BoundBuffer buffer;

  bool operator==(const VertexBufferOverride&) const = default;
};

// One draw command on its way to the driver.
struct Draw {
  CommandBuffer& buffer;
  const Command* command;
  const Program& program;
  DrawState state;  // The program's, completed by the command buffer's.
  const Variant* variant = nullptr;
  size_t nextStep = 0;
  uint32_t firstDraw = 0;  // If a step has split a multi-draw. A count in a buffer counts from 0.

  // What a step has put in place of the application's vertex state.
  std::span<const VertexBufferOverride> vertexBuffers;
  bool overridesDynamicInput = false;
  bool isOfBacks = false;  // It stands for the outlines of the triangles that face away.
};

class DrawStep {
 public:
  virtual ~DrawStep() = default;
  // Gives the encoder any number of draws to proceed with.
  virtual void take(Draw draw, DrawEncoder& encoder) const = 0;
};

// Kinds of state that a variant can have in place of the application's.
using StateKinds = uint8_t;
inline constexpr StateKinds kVertexState = 1;
inline constexpr StateKinds kViewportState = 2;
inline constexpr StateKinds kStencilState = 4;
inline constexpr StateKinds kDepthBiasState = 8;

// One compiled form of a program.
struct Variant {
  // Then its last step takes the draws.
  bool fetchesVertices() const { return ownState & kVertexState; }

  VkPipeline pipeline = VK_NULL_HANDLE;
  // Or else, for shader objects:
  std::vector<VkShaderStageFlagBits> stages;
  std::vector<VkShaderEXT> shaders;
  bool replacesShaders = false;

  std::vector<std::shared_ptr<const DrawStep>> steps;
  StateKinds ownState = 0;  // The application's commands for these are kept from the driver.
  bool isFused = false;
  std::shared_ptr<const void> storage;
  Cleanup destruction;
};

// A change to what the shaders are lowered for.
using Adjustment = void (*)(passes::PipelineState& state);

// Draws that it applies to need a variant with this adjustment.
struct VariantRule {
  bool (*applies)(const Draw& draw);
  Adjustment adjustment;
};

struct VariantRequest {
  std::vector<Adjustment> adjustments;
  passes::FetchState fetch;
};

// A pipeline, or a set of shader objects, whose draws the layer has a part in.
struct Program {
  // Compiles it the first time, and throws if that fails. Safe to use from any thread.
  const Variant& variantFor(const Draw& draw) const;
  bool mayFetchVertices() const { return own.fetchesVertices() || !rules.empty(); }

  DrawState fixed;
  bool hasDynamicStrides = false;
  Variant own;  // For draws that no rule applies to.
  std::vector<VariantRule> rules;
  // If its draws may fetch their own vertices: what one that does needs, and what `own` is for.
  passes::FetchState (*fetchStateOf)(const Draw& draw) = nullptr;
  passes::FetchState ownFetchState;
  std::function<Variant(const VariantRequest&)> compile;
  OnceMap<std::pair<uint32_t, passes::FetchState>, Variant> variants;
  std::shared_ptr<DrawObserver> observer;  // Or null.
};

struct Pipeline : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_PIPELINE;

  std::shared_ptr<const Program> program;  // Null if its draws are the driver's alone.
};

bool isIndexed(const Command& draw);
bool isCounted(const Command& draw);  // By a number in a buffer.

// A draw whose parameters are in the command itself.
struct DirectDraw {
  uint32_t count;
  uint32_t instances;
  uint32_t firstIndex;
  int32_t baseVertex;  // Without indices, the first vertex.
  uint32_t firstInstance;
};

// Nothing if it is in a buffer.
std::optional<uint32_t> firstInstanceOf(const Command& draw);

// Calls `use` with each of a command's, if it has any.
template <class Use>
void forEachDirectDraw(const Command& draw, Use use) {
  if (const auto* it = draw.tryAs<cmd::Draw>()) {
    use(DirectDraw{it->vertexCount, it->instanceCount, 0, static_cast<int32_t>(it->firstVertex),
                   it->firstInstance});
  }
  if (const auto* it = draw.tryAs<cmd::DrawIndexed>()) {
    use(DirectDraw{it->indexCount, it->instanceCount, it->firstIndex, it->vertexOffset,
                   it->firstInstance});
  }
  const auto* plain = draw.tryAs<cmd::DrawMultiEXT>();
  for (uint32_t i = 0; plain && i < plain->drawCount; ++i) {
    const VkMultiDrawInfoEXT& one = strided(plain->pVertexInfo, i, plain->stride);
    use(DirectDraw{one.vertexCount, plain->instanceCount, 0, static_cast<int32_t>(one.firstVertex),
                   plain->firstInstance});
  }
  const auto* indexed = draw.tryAs<cmd::DrawMultiIndexedEXT>();
  for (uint32_t i = 0; indexed && i < indexed->drawCount; ++i) {
    const VkMultiDrawIndexedInfoEXT& one = strided(indexed->pIndexInfo, i, indexed->stride);
    use(DirectDraw{one.indexCount, indexed->instanceCount, one.firstIndex,
                   indexed->pVertexOffset ? *indexed->pVertexOffset : one.vertexOffset,
                   indexed->firstInstance});
  }
}

}  // namespace underpass::layer
