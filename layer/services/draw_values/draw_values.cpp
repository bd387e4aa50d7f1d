// The values are vertex attributes with a stride of 0: see docs/draw-values.md.

#include "layer/services/draw_values/draw_values.h"

#include "layer/core/implementation.h"
#include "layer/services/draw_values/vertex_limits.h"
#include "layer/services/memory/memory.h"
#include "layer/services/pipelines/pipelines.h"
#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {
namespace {

using passes::DrawBases;
using passes::DrawInputs;

constexpr char kNoFreeBinding[] = "no free vertex binding for per-draw values";
char planesSlot;

// Planes that are not given are disabled.
passes::PlaneTable tableOf(const passes::ClipPlanes& request) {
  passes::PlaneTable table{.mask = request.mask & passes::maskOfFirst(request.planes.size())};
  std::ranges::copy(request.planes, table.planes.begin());
  return table;
}

// The application's vertex input with the layer's attributes. Each of the bindings has a
// meaning only if its attribute exists.
struct ExtendedInput {
  VertexInput input;
  uint32_t basesBinding = 0;
  uint32_t valuesBinding = 0;
  uint32_t limitsBinding = 0;
};

// They take the highest bindings that no attribute uses. Nothing if there are too few of those.
std::optional<ExtendedInput> extend(const Device& device, Arena& arena, const VertexInput& own,
                                    const DrawInputs& inputs) {
  std::vector bindings(own.bindings.begin(), own.bindings.end());
  std::vector attributes(own.attributes.begin(), own.attributes.end());
  // The application may describe attributes that its shader does not read.
  std::erase_if(attributes, [&](const auto& it) {
    const bool isLimited = it.location < 32 && (inputs.limitedLocations >> it.location & 1);
    return inputs.limitsLocation ? !isLimited : inputs.takes(it.location);
  });
  auto add = [&](std::optional<uint32_t> location, VkFormat format, uint32_t& number) {
    if (!location) return true;
    number = device.offer.driver().properties.limits.maxVertexInputBindings;
    do {
      if (number-- == 0) return false;
    } while (std::ranges::count(attributes, number, [](const auto& it) { return it.binding; }));
    std::erase_if(bindings, [&](const auto& it) { return it.binding == number; });
    bindings.push_back({.sType = kStructureType<VkVertexInputBindingDescription2EXT>,
                        .binding = number,
                        .divisor = 1});
    attributes.push_back({kStructureType<VkVertexInputAttributeDescription2EXT>, nullptr, *location,
                          number, format});
    return true;
  };
  ExtendedInput extended;
  if (!add(inputs.basesLocation, VK_FORMAT_R32G32_UINT, extended.basesBinding) ||
      !add(inputs.valuesLocation, VK_FORMAT_R32G32B32A32_UINT, extended.valuesBinding) ||
      !add(inputs.limitsLocation, VK_FORMAT_R32G32B32A32_UINT, extended.limitsBinding)) {
    return std::nullopt;
  }
  extended.input = {arena.copy(bindings), arena.copy(attributes)};
  return extended;
}

// What the last draw of a recording got.
struct LastDraw {
  LastUpload bases, values, planes;
  std::pair<const void*, VertexInput> source;  // The step, and the dynamic input that it extended.
  ExtendedInput extended;
};

template <class T>
const BufferPlace& placeOf(CommandBuffer& buffer, LastUpload& last, const T& value) {
  return last.placeOf(buffer, std::as_bytes(std::span(&value, 1)));
}

class GiveValues : public DrawStep {
 public:
  DrawInputs inputs;
  std::optional<ExtendedInput> fixedInput;
  passes::PlaneTable planes;  // Until a command sets others.

  // The draws of a multi-draw differ in their bases and their index, so they are made one by one.
  void take(Draw draw, DrawEncoder& encoder) const override {
    if (!inputs.basesLocation && !inputs.readsDrawIndex) return give(draw, encoder, {}, 0);
    CommandBuffer& buffer = draw.buffer;
    const Command& command = *draw.command;
    auto giveBases = [&](const DrawBases& bases, uint32_t index) {
      const BufferPlace place = placeOf(buffer, buffer.recordingData.get<LastDraw>().bases, bases);
      give(draw, encoder, {place.buffer, place.offset}, index);
    };
    // The shader reads the bases from the indirect command itself, so nothing is read back.
    auto splitIndirect = [&](auto one, uint32_t count) {
      const VkDeviceSize bases = isIndexed(one)
                                     ? offsetof(VkDrawIndexedIndirectCommand, vertexOffset)
                                     : offsetof(VkDrawIndirectCommand, firstVertex);
      for (uint32_t i = 0; i < count; ++i, one.offset += one.stride) {
        draw.command = buffer.arena.copy(&one, 1);
        give(draw, encoder, {one.buffer, one.offset + bases}, i);
      }
    };
    auto splitPlain = [&](auto one) {
      const uint32_t count = std::exchange(one.drawCount, 1);
      splitIndirect(one, count);
    };
    auto splitCounted = [&](auto one) {
      const uint32_t count = mostDrawsOf(buffer.device, one);
      one.maxDrawCount = 1;
      splitIndirect(one, count);
    };
    switch (command.id) {
      case cmd::DrawIndirect::kId: return splitPlain(command.as<cmd::DrawIndirect>());
      case cmd::DrawIndexedIndirect::kId: return splitPlain(command.as<cmd::DrawIndexedIndirect>());
      case cmd::DrawIndirectCount::kId: return splitCounted(command.as<cmd::DrawIndirectCount>());
      case cmd::DrawIndexedIndirectCount::kId:
        return splitCounted(command.as<cmd::DrawIndexedIndirectCount>());
      case cmd::DrawIndirectByteCountEXT::kId:
        return giveBases({0, command.as<cmd::DrawIndirectByteCountEXT>().firstInstance}, 0);
      default: break;
    }
    uint32_t index = 0;
    forEachDirectDraw(command, [&](const DirectDraw& it) {
      const auto base = static_cast<uint32_t>(it.baseVertex);
      if (command.id == cmd::DrawMultiEXT::kId) {
        draw.command = &buffer.make<cmd::Draw>(it.count, it.instances, base, it.firstInstance);
      } else if (command.id == cmd::DrawMultiIndexedEXT::kId) {
        draw.command = &buffer.make<cmd::DrawIndexed>(it.count, it.instances, it.firstIndex,
                                                      it.baseVertex, it.firstInstance);
      }
      giveBases({base, it.firstInstance}, index++);
    });
  }

 private:
  const ExtendedInput& inputOf(const Draw& draw, LastDraw& last) const {
    if (fixedInput) return *fixedInput;
    const std::pair<const void*, VertexInput> source{
        this, draw.state.vertexInput.value_or(VertexInput{})};
    if (std::exchange(last.source, source) == source) return last.extended;
    const auto extended = extend(draw.buffer.device, draw.buffer.arena, source.second, inputs);
    if (!extended) ir::unsupported(kNoFreeBinding);
    return last.extended = *extended;
  }

  BufferPlace uploadValues(const Draw& draw, LastDraw& last, uint32_t index) const {
    passes::DrawValues values{.patchVertices = draw.state.patchVertices.value_or(0),
                              .drawIndex = inputs.readsDrawIndex ? index : 0};
    if (inputs.readsPlanes) {
      const auto* set =
          static_cast<const passes::PlaneTable*>(draw.buffer.state().privateState[&planesSlot]);
      const VkDeviceAddress table = placeOf(draw.buffer, last.planes, set ? *set : planes).address;
      values.planeTableLow = static_cast<uint32_t>(table);
      values.planeTableHigh = static_cast<uint32_t>(table >> 32);
    }
    return placeOf(draw.buffer, last.values, values);
  }

  void give(Draw draw, DrawEncoder& encoder, const BufferPlace& bases, uint32_t index) const {
    LastDraw& last = draw.buffer.recordingData.get<LastDraw>();
    const ExtendedInput& extended = inputOf(draw, last);
    std::array<VertexBufferOverride, 3> buffers{};
    size_t count = 0;
    if (inputs.basesLocation) {
      buffers[count++] = {extended.basesBinding,
                          {bases.buffer, bases.offset, sizeof(DrawBases), 0}};
    }
    if (inputs.valuesLocation) {
      const BufferPlace values = uploadValues(draw, last, index);
      buffers[count++] = {extended.valuesBinding,
                          {values.buffer, values.offset, sizeof(passes::DrawValues), 0}};
    }
    if (inputs.limitsLocation) {
      const BufferPlace& limits = placeOfLimits(draw, inputs.limitedLocations);
      buffers[count++] = {extended.limitsBinding, {limits.buffer, limits.offset, 16, 0}};
    }
    draw.vertexBuffers = {buffers.data(), count};
    draw.state.vertexInput = extended.input;
    draw.overridesDynamicInput = !fixedInput;
    draw.firstDraw = index;
    encoder.proceed(draw);
  }
};

class Skip : public DrawStep {
  void take(Draw, DrawEncoder&) const override {}
};

void edit(PipelineBuild& build) {
  const LoweringRequest& request = build.plan.request;
  if (request.isSkipped()) return build.variant.steps.push_back(std::make_shared<Skip>());
  if (!build.plan.lowered.drawInputs.any()) return;
  if (!build.device.offer.driver().has("zero_strides")) {
    ir::unsupported("per-draw values do not work on portability drivers");
  }
  auto step = std::make_shared<GiveValues>();
  step->inputs = build.plan.lowered.drawInputs;
  if (request.state.clipPlanes) step->planes = tableOf(*request.state.clipPlanes);
  if (const std::optional<VertexInput>& own = build.state.fixed.vertexInput) {
    step->fixedInput = extend(build.device, *build.state.copier, *own, step->inputs);
    if (!step->fixedInput) ir::unsupported(kNoFreeBinding + (", with " + request.shaders[0].name));
    build.state.setVertexInput(step->fixedInput->input);
  }
  build.variant.steps.push_back(std::move(step));
}

void attach(Device& device, const VkDeviceCreateInfo&) { addPipelineStep(device, {.edit = edit}); }

}  // namespace

extern const Implementation kDrawValues{.attach = attach};

void setClipPlanes(CommandBuffer& buffer, const passes::ClipPlanes& planes) {
  auto table = std::make_shared<passes::PlaneTable>(tableOf(planes));
  auto& command = buffer.make<SetPrivateState>(&planesSlot, table.get());
  buffer.keep(std::move(table));
  buffer.record(command);
}

}  // namespace underpass::layer
