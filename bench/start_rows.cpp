// What the first draw with a stage costs, in a new process and with a new pipeline.

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "bench/rows.h"
#include "bench/shaders.h"
#include "bench/stage_scenes.h"

namespace underpass::bench {
namespace {

using namespace examples;

constexpr const char* kNative = "native";
constexpr const char* kLayered = "layered";
constexpr const char* kOnSwiftShader = "swiftshader";
constexpr const char* kNoStage = "none";

struct Usage {
  double seconds;
  double peakBytes;
};

double secondsOfChildren() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto secondsOf = [](timeval it) { return double(it.tv_sec) + double(it.tv_usec) / 1e6; };
  return secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime);
}

// The child tells its own peak, since the kernel's count for it would start from ours.
Usage runProcess(const char* stage, const char* route) {
  const std::string command =
      fmt::format("exec /proc/{}/exe {} {} {}", getpid(), kStartOption, stage, route);
  const double before = secondsOfChildren();
  FILE* child = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  char line[64]{};
  if (!child || !std::fgets(line, sizeof line, child) || pclose(child) != 0) {
    throw std::runtime_error(command + " fails");
  }
  return {secondsOfChildren() - before, std::stod(line)};
}

void processRow(const char* name, const char* stage) {
  constexpr int kRounds = 7;
  double native = 1e9, layered = 1e9;
  for (int i = 0; i < kRounds; ++i) {
    native = std::min(native, runProcess(stage, kNative).seconds);
    layered = std::min(layered, runProcess(stage, kLayered).seconds);
  }
  printRow(name, native, layered);
}

void pipelineRow(const char* name, const char* stage) {
  struct Compiler {
    Side side;
    Target target{side.device, {64, 64}, VK_SAMPLE_COUNT_1_BIT};
  };
  Frame frame = leastFrame(stage);
  const auto createAndDraw = [&](Compiler& it) {
    const std::vector<uint32_t> vertex = neverSeen(kPlainVertex);
    frame.program.stages[0].code = vertex;
    const MeshPipeline made(it.side.device, it.target, frame.program, frame.mesh, frame.uniforms);
    it.target.draw({}, [&](VkCommandBuffer commands) {
      made.bind(commands);
      made.draw(commands, {0, uint32_t(frame.mesh.indices.size())}, bytesOf(kIdentity));
    });
  };
  Compiler native{Side()}, layered{Side(stage)};
  compare(
      name, [&] { createAndDraw(native); }, [&] { createAndDraw(layered); });
}

}  // namespace

void drawFirstFrame(const std::string& stage, const std::string& route) {
  if (route == kOnSwiftShader) setenv("VK_DRIVER_FILES", SWIFTSHADER_MANIFEST, 1);
  Frame frame = leastFrame(stage);
  if (stage == kNoStage) frame.program = MeshPipeline::program(kPlainVertex, kTintedFragment);
  Painter painter(route == kNative || stage == kNoStage ? nullptr : stage.c_str(), frame);
  painter.draw();
  const Image image = painter.read();
  if (std::ranges::all_of(image.pixels, [](auto it) { return it == Image::Pixel{}; })) {
    throw std::runtime_error("the picture is empty");
  }
  fmt::print("{}\n", mostResidentBytes());
}

void startRows() {
  processRow("a process that draws one geometry triangle", kGeometry);
  processRow("a process that draws one patch", kTessellation);
  pipelineRow("a new geometry pipeline, with its first draw", kGeometry);
  pipelineRow("a new tessellation pipeline, with its first draw", kTessellation);
  const double plain = runProcess(kNoStage, kOnSwiftShader).peakBytes;
  for (const char* stage : {kGeometry, kTessellation}) {
    fmt::print("on SwiftShader, the layer and one primitive of {} add {:.1f} MiB to {:.1f} MiB\n",
               stage, (runProcess(stage, kOnSwiftShader).peakBytes - plain) / (1 << 20),
               plain / (1 << 20));
  }
}

}  // namespace underpass::bench
