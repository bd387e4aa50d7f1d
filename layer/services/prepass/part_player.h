#pragma once

#include "layer/services/prepass/part_queries.h"
#include "layer/services/prepass/script.h"
#include "layer/services/submissions/late_work.h"

namespace underpass::layer {

// A command for a step whose vertices are stored.
struct RasterCommand {
  size_t step;
  const Command* command;
};

// Gives the driver a script's steps, as one render pass or as several with compute work between
// them. Where a draw chooses layers and the driver cannot, each part is played once for each layer.
class PartPlayer {
 public:
  // No query or predicate is active for the driver.
  PartPlayer(Dispatcher& dispatcher, const Script& script, const Inherited& inherited);

  // The steps from the last part's end to this one, and the raster commands, of which some may be
  // for that step.
  void play(size_t end, std::span<const RasterCommand> rasters);
  // What the driver must be given again.
  enum class Lost : uint8_t { Nothing, OfCompute, All };
  void note(Lost lost) { lost_ = std::max(lost_, lost); }
  // That of the next step, if it was lost.
  void restoreState();

 private:
  // What must be set again when a part begins.
  struct Position {
    size_t step = 1;
    uint32_t subpass = 0;
    const Command* predicate = nullptr;
    std::vector<const Command*> remaps;  // Of attachments.
    std::vector<ActiveQuery> queries;    // Those that spares count for.
  };

  std::vector<const Command*> stateAtStart();
  void playInLayer(const Command& command);
  void listPart(size_t end, std::span<const RasterCommand> rasters);
  void listBegin(size_t end);
  void listEnd(bool suspends);
  void listStep(size_t end);
  void listDraw(const Command& command, bool sortsLayers, Maker maker);
  void listClear(const cmd::ClearAttachments& clear);
  bool takesQuery(const Command& command, size_t end);
  bool needsSpares(const ActiveQuery& query, size_t end) const;
  uint32_t views() const;

  Dispatcher& dispatcher_;
  CommandBuffer& buffer_;
  const Script& script_;
  Position start_;
  bool hasBegun_ = false;
  StateCommands state_;
  size_t followed_ = 0;  // The steps that it has seen.
  Lost lost_ = Lost::Nothing;

  // Of the part that is being listed.
  Position now_;
  uint32_t layer_ = 0;
  std::vector<const Command*> commands_;
  PartQueries queries_{buffer_};
  std::vector<std::pair<ActiveQuery, uint32_t>> completed_;  // With their views.
};

}  // namespace underpass::layer
