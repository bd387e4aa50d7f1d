#pragma once

#include "layer/services/prepass/script.h"

namespace underpass::layer {

// Writes emulated draws into a script. Throws ir::Error for one that cannot run.
class DrawWriter {
 public:
  DrawWriter(CommandBuffer& buffer, Script& script)
      : buffer_(buffer), device_(buffer.device), state_(buffer.state()), script_(script) {}

  // An indirect one needs a stretch, and so do all of the others.
  void addFused(const Draw& draw, const EmulatedStages& stages);
  void addStored(const Draw& draw, const EmulatedStages& stages, uint32_t viewMask,
                 bool isCaptured);
  void addGated(const Command& draw, uint32_t firstDraw);

  template <class Mark>
  void addCaptureMark(uint kind, const Mark& it) {
    Tally& tally = newCaptureMark(kind);
    for (uint32_t i = 0; it.pCounterBuffers && i < it.counterBufferCount; ++i) {
      if (it.firstCounterBuffer + i >= kCaptureBuffers) break;
      tally.places[it.firstCounterBuffer + i] = addressOf(
          {it.pCounterBuffers[i], it.pCounterBufferOffsets ? it.pCounterBufferOffsets[i] : 0});
    }
  }

 private:
  // What stays the same from pass to pass.
  struct LastUploads {
    LastUpload sources, constants, captures;
    Address readable = 0;
    std::pair<const PrepassPlan*, const Command*> ofSources;  // What they were made for.
    BufferPlace placeOfSources;
    std::vector<AttributeSource> scratchSources;
    std::vector<std::byte> scratchConstants;
  };

  Address addressOf(const BoundBuffer& place) const;
  Address readable();
  Tally& newCaptureMark(uint kind);
  Assembly assemblyOf(const Draw& draw, const Topology& topology, const PrepassPlan& plan);
  BufferPlace sourcesOf(const Draw& draw, const PrepassPlan& plan);
  void describeCaptures(StoredCommand& stored);
  void addFusedDraw(const BufferPlace& assembly, const BufferPlace& sources, const Command& draw,
                    const PrepassPlan& plan);

  CommandBuffer& buffer_;
  const Device& device_;
  const BoundState& state_;
  Script& script_;
  LastUploads& last_ = buffer_.recordingData.get<LastUploads>();
};

// Nothing for a direct draw.
std::optional<IndirectDraws> indirectDrawsOf(const Device& device, const Command& draw);
// Adds a draw's parameters to what all of its command's share.
Assembly assemblyFor(Assembly shared, const DirectDraw& draw, uint32_t number,
                     const Topology& topology);

}  // namespace underpass::layer
