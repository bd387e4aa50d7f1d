#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {
namespace {

bool setsVertexBindings(const Command& command) {
  return command.id == cmd::BindVertexBuffers::kId || command.id == cmd::BindVertexBuffers2::kId ||
         command.id == cmd::SetVertexInputEXT::kId;
}

// What a variant that runs in compute has of its own.
bool setsVertexState(const Command& command) {
  switch (command.id) {
    case cmd::BindIndexBuffer::kId:
    case cmd::BindIndexBuffer2::kId:
    case cmd::SetPrimitiveTopology::kId:
    case cmd::SetPrimitiveRestartEnable::kId:
    case cmd::SetPatchControlPointsEXT::kId:
    case cmd::SetTessellationDomainOriginEXT::kId:
    case cmd::SetRasterizationStreamEXT::kId: return true;
    default: return setsVertexBindings(command);
  }
}

}  // namespace

const Program* programBoundBy(const Command& command) {
  return command.id == cmd::BindPipeline::kId ? static_cast<const Program*>(command.object)
                                              : nullptr;
}

DrawEncoder& DrawEncoder::of(CommandBuffer& buffer) {
  if (!buffer.encoder) buffer.encoder = std::make_unique<DrawEncoder>(buffer);
  return static_cast<DrawEncoder&>(*buffer.encoder);
}

void DrawEncoder::emit(const Command& command) const {
  if (output) return output(command);
  buffer_.play(command);
}

void DrawEncoder::encode(const Command& command) {
  if (kindOf(command).isDraw) return draw(command);
  switch (command.id) {
    case cmd::BindPipeline::kId:
      if (command.as<cmd::BindPipeline>().pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS)
        break;
      return bindPipeline(command);
    case cmd::BindShadersEXT::kId:
      if (const auto& it = command.as<cmd::BindShadersEXT>();
          it.stageCount > 1 || it.pStages[0] != VK_SHADER_STAGE_COMPUTE_BIT) {
        overrideVertexState(nullptr);
        now_.hasNewShaders = true;
      }
      break;
    case cmd::ExecuteCommands::kId: reset(); break;
    // Nothing may be bound from here to its end.
    case cmd::BeginTransformFeedbackEXT::kId:
      bindShaders();
      if (now_.program && now_.program->own.pipeline != VK_NULL_HANDLE) bind(now_.program->own);
      now_.isCapturing = true;
      break;
    case cmd::EndTransformFeedbackEXT::kId: now_.isCapturing = false; break;
    default:
      if (now_.hidesVertexState && setsVertexState(command)) return;
      now_.areOverridesStale |= setsVertexBindings(command);
  }
  emit(command);
}

// Dynamic state may not be set once a pipeline that fixes it is bound, so it is given back first.
void DrawEncoder::bindPipeline(const Command& command) {
  overrideVertexState(nullptr);
  const Program* program = now_.program = programBoundBy(command);
  now_.bound = program ? &program->own : nullptr;
  now_.hasNewShaders = now_.hasOtherShaders = false;
  const bool hides = program && program->own.runsInCompute;
  if (now_.hidesVertexState && !hides) return restoreState();
  now_.hidesVertexState = hides;
  emit(command);
}

// Binding the pipeline again may undo dynamic state, so all that came after it comes again too.
void DrawEncoder::restoreState() {
  now_.hidesVertexState = false;
  now_.bound = now_.program ? &now_.program->own : nullptr;
  const BoundState& state = buffer_.state();
  bool isPastBind = false;
  for (const Command* command : state.commands()) {
    isPastBind |= command == state.bound.pipeline;
    if (isPastBind || setsVertexState(*command)) emit(*command);
  }
}

void DrawEncoder::resolveShaders() {
  if (!std::exchange(now_.hasNewShaders, false)) return;
  auto program = buffer_.device.service<Programs>().ofBoundShaders(buffer_);
  now_.program = program.get();
  now_.bound = nullptr;
  buffer_.keep(std::move(program));
}

bool DrawEncoder::bindShaders() {
  resolveShaders();
  if (now_.program && now_.program->own.pipeline == VK_NULL_HANDLE) bind(*drawOf(nullptr).variant);
  return now_.hasOtherShaders;
}

Draw DrawEncoder::drawOf(const Command* command) const {
  const Program& program = *now_.program;
  Draw draw{buffer_, command, program.fixed.completedBy(buffer_.state().bound.dynamic),
            program.hasDynamicStrides};
  draw.variant = now_.isCapturing && now_.bound ? now_.bound : &program.variantFor(draw);
  return draw;
}

void DrawEncoder::draw(const Command& command) {
  resolveShaders();
  if (!now_.program) return emit(command);
  proceed(drawOf(&command));
}

void DrawEncoder::proceed(Draw draw) {
  if (const auto& steps = draw.variant->steps; draw.nextStep < steps.size()) {
    const DrawStep& step = *steps[draw.nextStep++];
    return step.take(draw, *this);
  }
  bind(*draw.variant);
  overrideVertexState(&draw);
  emit(*draw.command);
}

void DrawEncoder::bind(const Variant& variant) {
  if (variant.runsInCompute) overrideVertexState(nullptr);
  if (now_.hidesVertexState && !variant.runsInCompute) restoreState();
  now_.hidesVertexState = variant.runsInCompute;
  if (std::exchange(now_.bound, &variant) == &variant) return;
  if (variant.pipeline != VK_NULL_HANDLE) {
    emit(buffer_.make<cmd::BindPipeline>(VK_PIPELINE_BIND_POINT_GRAPHICS, variant.pipeline));
  } else if (std::exchange(now_.hasOtherShaders, variant.replacesShaders) ||
             variant.replacesShaders) {
    emit(buffer_.make<cmd::BindShadersEXT>(static_cast<uint32_t>(variant.stages.size()),
                                           variant.stages.data(), variant.shaders.data()));
  }
}

void DrawEncoder::distrustDriver() {
  if (now_.program && (now_.hidesVertexState || now_.bound != &now_.program->own)) {
    now_.bound = nullptr;
  }
  now_.areOverridesStale = true;
}

void DrawEncoder::reset() { now_ = {}; }

}  // namespace underpass::layer
