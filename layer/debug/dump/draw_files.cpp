#include "layer/debug/dump/draw_files.h"

#include <nlohmann/json.hpp>
#include <random>

#include "layer/core/hook.h"
#include "layer/services/pipelines/shader_module.h"
#include "layer/services/programs/program.h"
#include "passes/prepass/prepass.h"

namespace underpass::layer {
namespace {

using Json = nlohmann::json;

constexpr uint32_t kMostSavedOfPipeline = 8;
constexpr uint32_t kMostSavedOfDevice = 64;
constexpr std::chrono::seconds kInterval(1);
constexpr const char* kPlans[] = {"native", "fused", "stored"};

// Devices and processes may share the folder.
std::string newFileName() {
  std::random_device random;
  return "draws/" + hashOf(std::to_string(random()) + " " + std::to_string(random())) + ".json";
}

Json describe(const SavedVertices& draw) {
  constexpr const char* kPrimitives[] = {"points", "lines", "triangles"};
  const auto& outputs = draw.plan.savedOutputs.value();
  Json json{{"format", kDumpFormat},
            {"primitive", kPrimitives[static_cast<size_t>(draw.plan.primitive())]},
            {"primitives", draw.primitives},
            {"outputs", Json::array()},
            {"vertices", Json::array()}};
  for (const auto& [name, kind, firstWord, words] : outputs) {
    using enum passes::NumberKind;
    json["outputs"].push_back({{"name", name},
                               {"type", kind == Float    ? "float"
                                        : kind == Signed ? "int"
                                                         : "uint"},
                               {"components", words}});
  }
  for (size_t record = 0; record < draw.words.size();
       record += size_t{4} * draw.plan.last().slots) {
    std::vector<uint32_t> vertex;
    for (const auto& output : outputs) {
      std::copy_n(&draw.words[record + output.firstWord], output.words, std::back_inserter(vertex));
    }
    json["vertices"].push_back(vertex);
  }
  return json;
}

}  // namespace

class DrawFiles::Pipeline : public DrawObserver {
 public:
  Pipeline(DrawFiles& files, std::string id) : files_(files), id_(std::move(id)) {}

  void recorded(const Draw& draw) override {
    Counts& counts = counts_[!draw.variant->fetchesVertices() ? 0 : draw.variant->isFused ? 1 : 2];
    bool isDirect = false;
    forEachDirectDraw(*draw.command, [&](const DirectDraw& it) {
      isDirect = true;
      ++counts.draws;
      counts.vertices += uint64_t{it.count} * it.instances;
    });
    if (!isDirect) ++counts.indirectCommands;
    files_.hasChanged_ = true;
  }

  void tookRound() override {
    ++counts_.back().rounds;
    files_.hasChanged_ = true;
  }

  bool wantsVertices() const override {
    return savedDraws_ < kMostSavedOfPipeline && files_.savedDraws_ < kMostSavedOfDevice;
  }

  uint32_t numberSavedDraw() override {
    if (!wantsVertices()) return 0;
    const uint32_t number = ++savedDraws_;
    return number <= kMostSavedOfPipeline && ++files_.savedDraws_ <= kMostSavedOfDevice ? number
                                                                                        : 0;
  }

  void save(const SavedVertices& vertices) override {
    files_.folder_.write("vertices/" + id_ + "." + std::to_string(vertices.number) + ".json",
                         describe(vertices).dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  void addTo(Json& pipelines) const {
    for (size_t plan = 0; plan < counts_.size(); ++plan) {
      const Counts& it = counts_[plan];
      if (it.draws + it.indirectCommands == 0) continue;
      pipelines[id_][kPlans[plan]] = {{"draws", it.draws.load()},
                                      {"vertices", it.vertices.load()},
                                      {"indirect_commands", it.indirectCommands.load()},
                                      {"rounds", it.rounds.load()}};
    }
  }

 private:
  struct Counts {
    std::atomic<uint64_t> draws, vertices, indirectCommands, rounds;
  };

  DrawFiles& files_;
  const std::string id_;
  std::array<Counts, std::size(kPlans)> counts_{};
  std::atomic<uint32_t> savedDraws_ = 0;
};

DrawFiles::DrawFiles(const DumpFolder& folder) : folder_(folder), file_(newFileName()) {
  writer_ = std::thread([this, end = ends_.get_future()] {
    while (end.wait_for(kInterval) == std::future_status::timeout) shielded([&] { writeCounts(); });
  });
}

DrawFiles::~DrawFiles() {
  ends_.set_value();
  writer_.join();
  shielded([&] { writeCounts(true); });
}

std::shared_ptr<DrawObserver> DrawFiles::observerOf(const std::string& id) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Pipeline>& observer = pipelines_[id];
  if (!observer) observer = std::make_shared<Pipeline>(*this, id);
  return observer;
}

void DrawFiles::writeCounts(bool isLast) {
  // Whoever holds it may have been ended by the exit.
  const std::unique_lock lock(mutex_, isLast ? kInterval : std::chrono::seconds(0));
  const auto now = std::chrono::steady_clock::now();
  if (!lock || (!isLast && now < nextWrite_) || !hasChanged_.exchange(false)) return;
  // A short program may end with _exit, so a young device writes more often.
  nextWrite_ = now + std::min<std::chrono::nanoseconds>(kInterval, (now - created_) / 20);
  Json record{{"format", kDumpFormat}, {"pipelines", Json::object()}};
  for (const auto& [id, pipeline] : pipelines_) pipeline->addTo(record["pipelines"]);
  folder_.write(file_, record.dump(1) + "\n");
}

}  // namespace underpass::layer
