#pragma once

#include <string>

#include "bench/measure.h"
#include "examples/common/instance.h"
#include "examples/common/mesh_pipeline.h"

namespace underpass::bench {

inline constexpr const char* kDistances = "clip_distance,cull_distance";
inline constexpr const char* kGeometry = "geometry_shader";
inline constexpr const char* kTessellation = "tessellation_shader";

enum class Extras : uint8_t { None, Capture, Robustness };

// A device of a software driver, with all its core features on.
struct Side {
  // `emulate` is the layer's setting of that name. Without one, there is no layer.
  explicit Side(const char* emulate = nullptr, Extras extras = Extras::None);

  examples::Instance instance;
  examples::Device device;
};

// While it lasts, new sides are on the test driver, which plays this profile and keeps these items.
class PlayedDriver {
 public:
  explicit PlayedDriver(const char* profile = "", const char* kept = "");
  ~PlayedDriver();
  PlayedDriver(const PlayedDriver&) = delete;

 private:
  std::string layerPath_;
};

// Times both, and prints a row with their ratio.
void compare(const std::string& name, const Work& baseline, const Work& layered);
void printRow(const std::string& name, double baselineSeconds, double layeredSeconds);

struct Frame {
  examples::MeshPipeline::Program program;
  examples::Mesh mesh;  // Drawn whole.
  std::vector<std::byte> uniforms;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  uint32_t draws = 1;   // Each pushes a matrix that moves nothing, and takes its share of the mesh.
  uint32_t passes = 1;  // Each takes its share of the draws.
  VkExtent2D extent{1280, 720};
  bool enablesCapture = false;  // With its queries.
  uint32_t capturedBytes = 0;   // Of each vertex.
  bool isIndirect = false;      // Then the draws are one command.
};

template <typename T>
std::vector<std::byte> copyOf(const T& value) {
  const std::span bytes = examples::bytesOf(value);
  return {bytes.begin(), bytes.end()};
}

class Painter {
 public:
  Painter(const char* emulate, const Frame& frame);

  void draw();
  examples::Image read() { return target_.read(); }

  uint32_t indicesPerDraw;

 private:
  void recordDraws(VkCommandBuffer commands, uint32_t first, uint32_t count) const;

  Side side_;
  examples::Target target_;
  examples::MeshPipeline pipeline_;
  uint32_t draws_;
  uint32_t passes_;
  VkBuffer captured_ = VK_NULL_HANDLE;
  VkBuffer indirect_ = VK_NULL_HANDLE;
};

// The same for a frame. Fails if the two pictures differ, or are empty.
void compareFrame(const std::string& name, Painter& baseline, Painter& layered);
// Natively, and with these features emulated.
void compareFrame(const std::string& name, const char* emulate, const Frame& frame);

}  // namespace underpass::bench
