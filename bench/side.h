#pragma once

#include <string>

#include "bench/measure.h"
#include "examples/common/instance.h"
#include "examples/common/mesh_pipeline.h"

namespace underpass::bench {

inline constexpr const char* kDistances = "clip_distance,cull_distance";

// A lavapipe device with all its core features on.
struct Side {
  // `emulate` is the layer's setting of that name. Without one, there is no layer.
  explicit Side(const char* emulate = nullptr);

  examples::Instance instance;
  examples::Device device;
};

// Times both, and prints a row with their ratio.
void compare(const std::string& name, const Work& native, const Work& layered);

struct Frame {
  examples::MeshPipeline::Program program;
  examples::Mesh mesh;  // Drawn whole.
  std::span<const std::byte> uniforms;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  uint32_t draws = 1;  // Each pushes a matrix that moves nothing, and takes its share of the mesh.
};

// The same for a frame, drawn natively and with these features emulated. Fails if the two pictures
// differ, or are empty.
void compareFrame(const std::string& name, const char* emulate, const Frame& frame);

struct Cost {
  double seconds;
  double scratchBytes;  // How much more stays resident than after a frame of one patch.
};

Cost costOfFrame(const char* emulate, const Frame& frame);

}  // namespace underpass::bench
