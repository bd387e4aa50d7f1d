#include "layer/draw/recording.h"

#include "layer/state/device.h"

namespace underpass::layer {

Recording::Recording(Device& device, VkCommandBuffer handle)
    : device_(device), scratch_(device.scratch), vertexState_(device, handle) {}

// Dynamic state may not be set once a pipeline that fixes it is bound, hence giving back first.
void Recording::feedFrom(std::shared_ptr<const FedPipeline> pipeline) {
  vertexState_.giveBack();
  pipeline_ = std::move(pipeline);
}

void Recording::afterSecondaries() {
  vertexState_.forget();
  pipeline_.reset();
  shaders_ = {};
}

bool Recording::needsSingleDraws() const {
  return pipeline_ && (pipeline_->inputs.basesLocation || pipeline_->inputs.readsDrawIndex);
}

template <class T>
const BufferPlace* Recording::write(const T& value, Written<T>& last) {
  if (last.place.buffer != VK_NULL_HANDLE && last.value == value) return &last.place;
  if (const VkResult result = scratch_.write(&value, sizeof value, last.place)) {
    fail(result, "there is no memory for per-draw values");
    return nullptr;
  }
  last.value = value;
  return &last.place;
}

const BufferPlace* Recording::writeValues(uint32_t drawIndex) {
  passes::DrawValues values{.patchVertices = patchVertices_,
                            .drawIndex = pipeline_->inputs.readsDrawIndex ? drawIndex : 0};
  if (pipeline_->inputs.readsPlanes) {
    const BufferPlace* table = write(planes_ ? *planes_ : pipeline_->planes, lastPlanes_);
    if (!table) return nullptr;
    values.planeTableLow = static_cast<uint32_t>(table->address);
    values.planeTableHigh = static_cast<uint32_t>(table->address >> 32);
  }
  return write(values, lastValues_);
}

bool Recording::feed(const Bases& bases, uint32_t drawIndex) {
  if (!pipeline_ || pipeline_->isSkipped) return !pipeline_;
  const std::optional<FeedBindings> bindings = vertexState_.borrow(*pipeline_);
  if (!bindings) {
    fail(VK_ERROR_UNKNOWN, kNoFreeBinding);
    return false;
  }
  if (pipeline_->inputs.basesLocation) {
    const auto* direct = std::get_if<passes::DrawBases>(&bases);
    const BufferPlace* place = direct ? write(*direct, lastBases_) : &std::get<BufferPlace>(bases);
    if (!place) return false;
    vertexState_.bind(bindings->bases, *place);
  }
  if (pipeline_->inputs.valuesLocation) {
    const BufferPlace* place = writeValues(drawIndex);
    if (!place) return false;
    vertexState_.bind(bindings->values, *place);
  }
  return true;
}

void Recording::fail(VkResult result, const std::string& message) {
  if (result_ != VK_SUCCESS) return;
  result_ = result;
  device_.log.error("a command buffer cannot be recorded: " + message);
}

}  // namespace underpass::layer
