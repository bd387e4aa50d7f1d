#include "layer/services/prepass/rasterization.h"

#include <cmath>
#include <cstring>

namespace underpass::layer {
namespace {

// It has no padding.
struct GroupState {
  VkViewport viewport;
  VkRect2D scissor;
  VkStencilOpState stencil;

  bool operator==(const GroupState& other) const {
    using Words = std::array<uint32_t, sizeof(GroupState) / 4>;
    return std::bit_cast<Words>(*this) == std::bit_cast<Words>(other);
  }
};

struct Span {
  double start, end;

  Span within(Span other) const { return {std::max(start, other.start), std::min(end, other.end)}; }
  bool isEmpty() const { return start >= end; }
};

// Wide points and lines may reach past their viewport.
std::array<Span, 2> reachOf(const GroupState& it, bool hasTriangles) {
  auto along = [&](double offset, double extent, double start, double size) {
    const Span scissor{offset, offset + extent};
    const Span viewport{std::min(start, start + size), std::max(start, start + size)};
    return hasTriangles ? scissor.within(viewport) : scissor;
  };
  const auto& [offset, extent] = it.scissor;
  return {along(offset.x, extent.width, it.viewport.x, it.viewport.width),
          along(offset.y, extent.height, it.viewport.y, it.viewport.height)};
}

// Without a clamp a bias may leave the viewport's range, so the driver gets the whole of it.
VkViewport drawnViewport(VkViewport given, const RasterizerState& state, bool isBiased) {
  if (!isBiased || state.clampsDepth) return given;
  given.minDepth = std::min({given.minDepth, given.maxDepth, 0.0F});
  given.maxDepth = std::max(given.maxDepth, 1.0F);
  return given;
}

ViewportScale scaleOf(const VkViewport& given, const RasterizerState& state) {
  auto depthsOf = [&](const VkViewport& it) {
    const float range = it.maxDepth - it.minDepth;
    return state.hasNegativeDepths ? std::pair(range / 2, it.minDepth + range / 2)
                                   : std::pair(range, it.minDepth);
  };
  const auto [scale, offset] = depthsOf(given);
  const auto [drawn, drawnOffset] = depthsOf(drawnViewport(given, state, true));
  const float inverse = drawn == 0 ? 0 : 1 / drawn;
  return {given.width / 2, given.height / 2, scale, offset, inverse, -drawnOffset * inverse};
}

void setConstantBias(Outlining& it, const RasterizerState& state) {
  it.constantBias = state.bias.depthBiasConstantFactor;
  const VkDepthBiasRepresentationEXT unit = state.biasUnit.depthBiasRepresentation;
  if (unit == VK_DEPTH_BIAS_REPRESENTATION_FLOAT_EXT) return;
  const VkFormat format = state.depthFormat;
  const bool isFloat = format == VK_FORMAT_D32_SFLOAT || format == VK_FORMAT_D32_SFLOAT_S8_UINT;
  if (isFloat && unit == VK_DEPTH_BIAS_REPRESENTATION_LEAST_REPRESENTABLE_VALUE_FORMAT_EXT) {
    it.flags |= kBiasFollowsExponent;
    it.constantBias = std::ldexp(it.constantBias, -23);
    return;
  }
  const int bits = format == VK_FORMAT_D16_UNORM || format == VK_FORMAT_D16_UNORM_S8_UINT ? 16 : 24;
  // Two steps, which Vulkan allows, stay apart whichever way the driver rounds.
  it.constantBias = std::ldexp(it.constantBias, (state.biasUnit.depthBiasExact ? 0 : 1) - bits);
}

Outlining outliningOf(CommandBuffer& buffer, const SortKeys& keys, const RasterizerState& state,
                      uint32_t viewportCount) {
  std::vector<ViewportScale> scales(viewportCount);
  for (uint32_t i = 0; i < viewportCount; ++i) scales[i] = scaleOf(state.viewports[i], state);
  Outlining it{.viewports = upload(buffer, scales).address,
               .viewportCount = viewportCount,
               .viewport = keys.viewport,
               .facing = keys.facing,
               .slopeBias = state.bias.depthBiasSlopeFactor,
               .biasClamp = state.bias.depthBiasClamp,
               .nearest = state.hasNegativeDepths ? -1.0F : 0.0F};
  if (state.cullMode & VK_CULL_MODE_FRONT_BIT) it.flags |= kCullsFront;
  if (state.cullMode & VK_CULL_MODE_BACK_BIT) it.flags |= kCullsBack;
  if (state.frontFace == VK_FRONT_FACE_CLOCKWISE) it.flags |= kFrontIsClockwise;
  if (!state.isBiased || (it.slopeBias == 0 && state.bias.depthBiasConstantFactor == 0)) return it;
  it.flags |= kIsBiased | (state.clipsDepth() ? kClipsDepth : 0);
  setConstantBias(it, state);
  return it;
}

VkPipeline pipelineFor(Draw draw, const VkStencilOpState& wanted, const VkStencilOpState& front) {
  auto opsOf = [](const VkStencilOpState& it) {
    return std::tie(it.failOp, it.passOp, it.depthFailOp, it.compareOp);
  };
  draw.isOfBacks = opsOf(wanted) != opsOf(front);
  return draw.program.variantFor(draw).pipeline;
}

std::vector<const Command*> commandsFor(const Draw& draw, const GroupState& it,
                                        const RasterizerState& state) {
  CommandBuffer& buffer = draw.buffer;
  std::vector<const Command*> all{&buffer.make<cmd::SetViewport>(0U, 1U, &it.viewport),
                                  &buffer.make<cmd::SetScissor>(0U, 1U, &it.scissor)};
  if (!state.stencil) return all;
  constexpr VkStencilFaceFlags kBoth = VK_STENCIL_FACE_FRONT_AND_BACK;
  const VkStencilOpState& own = it.stencil;
  if (state.setsStencilOps) {
    all.push_back(&buffer.make<cmd::SetStencilOp>(kBoth, own.failOp, own.passOp, own.depthFailOp,
                                                  own.compareOp));
  } else if (state.testsStencil) {
    all.insert(all.begin(),
               &buffer.make<cmd::BindPipeline>(VK_PIPELINE_BIND_POINT_GRAPHICS,
                                               pipelineFor(draw, own, state.stencil->front())));
  }
  all.insert(all.end(), {&buffer.make<cmd::SetStencilCompareMask>(kBoth, own.compareMask),
                         &buffer.make<cmd::SetStencilWriteMask>(kBoth, own.writeMask),
                         &buffer.make<cmd::SetStencilReference>(kBoth, own.reference)});
  return all;
}

}  // namespace

Rasterization::Rasterization(const Draw& draw, const PrepassPlan& plan,
                             const RasterizerState& state)
    : viewportCount(std::min(state.viewportCount,
                             plan.sortKeys.value().viewport == kNone ? 1 : kMostViewports)) {
  if (plan.outline != passes::Outline::None) {
    outlining = outliningOf(draw.buffer, plan.sortKeys.value(), state, viewportCount);
  }
  const uint flags = outlining ? outlining->flags : kCullsBack;
  std::vector<GroupState> states;
  for (const uint32_t face : {0, 1}) {
    for (uint32_t i = 0; i < viewportCount && !(flags & (face ? kCullsBack : kCullsFront)); ++i) {
      const GroupState own{
          drawnViewport(state.viewports[i], state, flags & kIsBiased), state.scissors[i],
          state.stencil && state.testsStencil ? (*state.stencil)[face] : VkStencilOpState{}};
      const size_t number = std::ranges::find(states, own) - states.begin();
      if (number == states.size()) {
        states.push_back(own);
        groups.push_back({commandsFor(draw, own, state)});
      }
      groups[number].kinds |= 1U << (face * kMostViewports + i);
    }
  }
  mayLackViewports = plan.sortKeys.value().viewport != kNone && viewportCount < kMostViewports;
  isOrderedByHost = mayLackViewports && plan.joinsLines;
  for (size_t i = 0; i < groups.size(); ++i) {
    const auto own = reachOf(states[i], plan.drawnCorners() == 3);
    for (size_t k = 0; k < groups.size(); ++k) {
      const auto other = reachOf(states[k], plan.drawnCorners() == 3);
      if (k == i || own[0].within(other[0]).isEmpty() || own[1].within(other[1]).isEmpty())
        continue;
      groups[i].overlaps |= 1U << k;
    }
    // The kernel that sorts knows only viewports, and cannot keep a strip's lines together.
    const uint32_t backs = groups[i].kinds >> kMostViewports;
    const bool hasOneFace = !(flags & (kCullsFront | kCullsBack)) &&
                            backs << kMostViewports != groups[i].kinds << kMostViewports;
    isOrderedByHost |= groups.size() > 1 && (groups[i].overlaps || hasOneFace || plan.joinsLines);
  }
}

}  // namespace underpass::layer
