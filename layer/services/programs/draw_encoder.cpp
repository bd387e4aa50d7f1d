#include "layer/services/programs/draw_encoder.h"

#include "ir/error.h"

namespace underpass::layer {
namespace {

StateKinds kindOfState(const Command& command) {
  switch (command.id) {
    case cmd::BindIndexBuffer::kId:
    case cmd::BindIndexBuffer2::kId:
    case cmd::SetPrimitiveTopology::kId:
    case cmd::SetPrimitiveRestartEnable::kId:
    case cmd::SetPatchControlPointsEXT::kId:
    case cmd::SetTessellationDomainOriginEXT::kId:
    case cmd::SetRasterizationStreamEXT::kId: return kVertexState;
    case cmd::SetViewport::kId:
    case cmd::SetViewportWithCount::kId:
    case cmd::SetScissor::kId:
    case cmd::SetScissorWithCount::kId: return kViewportState;
    case cmd::SetStencilOp::kId:
    case cmd::SetStencilCompareMask::kId:
    case cmd::SetStencilWriteMask::kId:
    case cmd::SetStencilReference::kId: return kStencilState;
    case cmd::SetDepthBias::kId:
    case cmd::SetDepthBias2EXT::kId:
    case cmd::SetDepthBiasEnable::kId: return kDepthBiasState;
    default: return setsVertexBindings(command) ? kVertexState : 0;
  }
}

bool setsGraphicsDescriptors(const Command& command) {
  auto isGraphics = [](const auto* it) {
    return it && it->pipelineBindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS;
  };
  return isGraphics(command.tryAs<cmd::BindDescriptorSets>()) ||
         isGraphics(command.tryAs<cmd::PushDescriptorSet>()) ||
         isGraphics(command.tryAs<cmd::SetDescriptorBufferOffsetsEXT>()) ||
         isGraphics(command.tryAs<cmd::BindDescriptorBufferEmbeddedSamplersEXT>());
}

}  // namespace

const Program* programBoundBy(const Command& command) {
  const auto* bind = command.tryAs<cmd::BindPipeline>();
  return bind ? bind->program : nullptr;
}

DrawEncoder& DrawEncoder::of(CommandBuffer& buffer) {
  if (!buffer.encoder) buffer.encoder = std::make_unique<DrawEncoder>(buffer);
  return static_cast<DrawEncoder&>(*buffer.encoder);
}

void DrawEncoder::emit(const Command& command) const {
  if (output) return output->addCommand(command);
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
    case cmd::ExecuteGeneratedCommandsEXT::kId:
      return executeGenerated(command.as<cmd::ExecuteGeneratedCommandsEXT>());
    // Nothing may be bound from here to its end.
    case cmd::BeginTransformFeedbackEXT::kId:
      bindShaders();
      if (now_.program && now_.program->own.pipeline != VK_NULL_HANDLE) bind(now_.program->own);
      now_.isCapturing = true;
      break;
    case cmd::EndTransformFeedbackEXT::kId: now_.isCapturing = false; break;
    default:
      if (now_.hidden && (now_.hidden & kindOfState(command))) return;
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
  const StateKinds hidden = program ? program->own.ownState : 0;
  if (now_.hidden & ~hidden) return restoreState(hidden);
  now_.hidden = hidden;
  emit(command);
}

// Binding the pipeline again may undo dynamic state, so all that came after it comes again too.
void DrawEncoder::restoreState(StateKinds stillHidden) {
  const StateKinds wereHidden = std::exchange(now_.hidden, stillHidden);
  now_.lentSets = nullptr;
  // The application's shader objects may be placeholders.
  const bool isPipeline = now_.program && now_.program->own.pipeline != VK_NULL_HANDLE;
  now_.bound = isPipeline ? &now_.program->own : nullptr;
  const BoundState& state = buffer_.state();
  bool isPastBind = false;
  for (const Command* command : state.bound.commands.list()) {
    isPastBind |= command == state.bound.pipeline;
    const StateKinds kind = kindOfState(*command);
    if ((isPastBind || (kind & wereHidden)) && !(kind & stillHidden)) emit(*command);
  }
}

void DrawEncoder::resolveShaders() {
  if (!std::exchange(now_.hasNewShaders, false)) return;
  auto program = programs_.ofBoundShaders(buffer_);
  now_.program = program.get();
  now_.bound = nullptr;
  buffer_.keep(std::move(program));
}

void DrawEncoder::bindShaders() {
  resolveShaders();
  if (now_.program && now_.program->own.pipeline == VK_NULL_HANDLE) bind(*drawOf(nullptr).variant);
}

void DrawEncoder::requireOwnShaders(const VkGeneratedCommandsInfoEXT& info) {
  if (!(info.shaderStages & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT))) return;
  bindShaders();
  if (now_.hasOtherShaders)
    ir::unsupported("generated commands cannot use rewritten shader objects");
}

// They name the pipeline too, and that may be a variant.
void DrawEncoder::executeGenerated(const cmd::ExecuteGeneratedCommandsEXT& command) {
  VkGeneratedCommandsInfoEXT info = *command.pGeneratedCommandsInfo;
  requireOwnShaders(info);
  if (now_.program && now_.program->own.pipeline != VK_NULL_HANDLE &&
      (info.shaderStages & VK_SHADER_STAGE_VERTEX_BIT)) {
    const Variant& variant = *drawOf(&command).variant;
    bind(variant);
    auto* named = buffer_.arena.edit<VkGeneratedCommandsPipelineInfoEXT>(info.pNext);
    if (named) named->pipeline = variant.pipeline;
  }
  emit(buffer_.make<cmd::ExecuteGeneratedCommandsEXT>(command.isPreprocessed, &info));
}

Draw DrawEncoder::drawOf(const Command* command) const {
  const Program& program = *now_.program;
  Draw draw{buffer_, command, program, program.fixed.completedBy(buffer_.state().bound.dynamic)};
  draw.variant = now_.isCapturing && now_.bound ? now_.bound : &program.variantFor(draw);
  return draw;
}

void DrawEncoder::draw(const Command& command) {
  resolveShaders();
  if (now_.program) {
    if (now_.program->observer) now_.program->observer->recorded(drawOf(&command));
    return proceed(drawOf(&command));
  }
  returnSets();
  emitDraw(command, 0);
}

void DrawEncoder::proceed(Draw draw) {
  if (const auto& steps = draw.variant->steps; draw.nextStep < steps.size()) {
    const DrawStep& step = *steps[draw.nextStep++];
    return step.take(draw, *this);
  }
  bind(*draw.variant);
  overrideVertexState(&draw);
  emitDraw(*draw.command, draw.firstDraw);
}

void DrawEncoder::emitDraw(const Command& command, uint32_t firstDraw) const {
  const bool isPart = firstDraw > 0 && isCounted(command);
  if (!isPart && !programs_.areGated[static_cast<size_t>(command.id)]) return emit(command);
  if (!output) ir::unsupported("this device cannot rewrite a draw whose count is in a buffer");
  output->addGatedDraw(command, firstDraw);
}

bool DrawEncoder::lendSets(const Variant& variant) {
  const BoundSets sets = buffer_.state().bound.sets;
  const bool isNew = std::exchange(now_.borrower, &variant) != &variant;
  return std::exchange(now_.lentSets, sets) != sets || isNew;
}

void DrawEncoder::returnSets() {
  if (!std::exchange(now_.borrower, nullptr)) return;
  for (const Command* command : buffer_.state().bound.commands.list()) {
    if (setsGraphicsDescriptors(*command)) emit(*command);
  }
}

void DrawEncoder::bind(const Variant& variant) {
  if (now_.borrower != &variant) returnSets();
  if (variant.fetchesVertices()) overrideVertexState(nullptr);
  if (now_.hidden & ~variant.ownState) restoreState(variant.ownState & now_.program->own.ownState);
  now_.hidden = variant.ownState;
  if (std::exchange(now_.bound, &variant) == &variant) return;
  if (variant.pipeline != VK_NULL_HANDLE) {
    emit(buffer_.make<cmd::BindPipeline>(VK_PIPELINE_BIND_POINT_GRAPHICS, variant.pipeline));
  } else if (std::exchange(now_.hasOtherShaders, variant.replacesShaders) ||
             variant.replacesShaders) {
    emit(buffer_.make<cmd::BindShadersEXT>(static_cast<uint32_t>(variant.stages.size()),
                                           variant.stages.data(), variant.shaders.data()));
  }
}

std::vector<const Command*> DrawEncoder::driverState() const {
  std::vector<const Command*> all = buffer_.state().bound.commands.list();
  if (!now_.hidden) return all;
  std::erase_if(all, [&](const Command* it) { return now_.hidden & kindOfState(*it); });
  if (now_.bound && now_.bound != &now_.program->own) {
    all.push_back(
        &buffer_.make<cmd::BindPipeline>(VK_PIPELINE_BIND_POINT_GRAPHICS, now_.bound->pipeline));
  }
  return all;
}

void DrawEncoder::distrustDriver() {
  if (now_.program && (now_.hidden || now_.bound != &now_.program->own ||
                       now_.program->own.pipeline == VK_NULL_HANDLE)) {
    now_.bound = nullptr;
  }
  now_.areOverridesStale = true;
  now_.lentSets = nullptr;
}

void DrawEncoder::reset() { now_ = {}; }

}  // namespace underpass::layer
