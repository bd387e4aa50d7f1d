// Times reading and writing SPIR-V through the IR against SPIRV-Tools' optimizer with no passes.
// Usage: underpass_bench [FOLDER...]

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <spirv-tools/optimizer.hpp>
#include <stdexcept>

#include "ir/annotations.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/entry_point.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/types.h"

namespace underpass::bench {
namespace {

using namespace ir;
using Words = std::vector<Word>;

constexpr int kRounds = 9;
constexpr double kSecondsPerRound = 0.1;

Words throughUnderpass(const Words& words) {
  auto module = spirv::read(words);
  return module ? spirv::write(**module) : Words{};
}

// As `spirv-opt --skip-validation`. Both give nothing for a module that they refuse.
Words throughSpirvTools(const Words& words) {
  static const spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Words result;
  return optimizer.Run(words.data(), words.size(), &result, options) ? result : Words{};
}

// What an unoptimized compiler makes: variables, arithmetic, a loop and a branch.
Function* addFunction(Module& module, int number) {
  Instruction* scalar = floatType(module);
  Instruction* vec4 = vectorType(module, scalar, 4);
  Builder b = Builder::inNewFunction(module, "step" + std::to_string(number), vec4, {vec4});
  Instruction* limit = floatConstant(module, static_cast<float>(number));
  Instruction* total = b.localVariable(vec4);
  setName(module, total, "total");
  b.store(total, b.parameter(0));
  auto below = [&](Word component) {
    return b.compare(spv::OpFOrdLessThan, b.load(b.element(total, component)), limit);
  };
  auto grow = [&] {
    for (Word i = 0; i < 4; ++i) {
      Instruction* value = b.load(total);
      Instruction* scaled = b.apply(spv::OpFMul, value, b.splat(b.extract(value, i), 4));
      b.store(total, b.apply(spv::OpFAdd, value, b.glsl(GLSLstd450FAbs, vec4, {scaled})));
    }
  };
  b.loopWhile([&] { return below(0); }, [&] { b.ifThen(below(1), grow); });
  b.returnValue(b.load(total));
  return b.function();
}

Words generate(int functions) {
  Module module;
  module.addCapability(spv::CapabilityShader);
  module.add(Section::MemoryModel, spv::OpMemoryModel, nullptr,
             {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  Instruction* vec4 = vectorType(module, floatType(module), 4);
  Instruction* position = addGlobalVariable(module, "position", spv::StorageClassOutput, vec4);
  decorate(module, position, {spv::DecorationBuiltIn, spv::BuiltInPosition});
  Builder main = Builder::inNewFunction(module, "main", voidType(module));
  Instruction* value = nullConstant(module, vec4);
  for (int i = 0; i < functions; ++i) value = main.call(addFunction(module, i), {value});
  main.store(position, value);
  main.returnValue();
  EntryPoint::add(module, spv::ExecutionModelVertex, main.function(), "main")
      .completeInterfaceList();
  return spirv::write(module);
}

Words generateBytes(size_t bytes) {
  constexpr int kSample = 100;
  return generate(static_cast<int>(bytes * kSample / (generate(kSample).size() * sizeof(Word))));
}

std::vector<Words> readFolder(const char* folder) {
  std::vector<Words> modules;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".spv") continue;
    Words& words = modules.emplace_back(entry.file_size() / sizeof(Word));
    std::ifstream(entry.path(), std::ios::binary)
        .read(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word));
  }
  return modules;
}

// Processor time, the kernel's included, which other processes disturb less than the clock's.
double secondsFor(const std::vector<Words>& modules, Words (*roundTrip)(const Words&)) {
  const std::clock_t start = std::clock();
  for (int passes = 1;; ++passes) {
    for (const Words& words : modules) roundTrip(words);
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (seconds >= kSecondsPerRound) return seconds / passes;
  }
}

void compare(const std::string& name, std::vector<Words> modules) {
  const size_t refused = std::erase_if(modules, [](const Words& words) {
    return throughUnderpass(words).empty() || throughSpirvTools(words).empty();
  });
  if (modules.empty()) throw std::runtime_error(name + " has no module that both tools read");
  double bytes = 0;
  for (const Words& words : modules) bytes += static_cast<double>(words.size() * sizeof(Word));

  double ours = std::numeric_limits<double>::max();
  double theirs = ours;
  for (int round = 0; round < kRounds; ++round) {
    ours = std::min(ours, secondsFor(modules, throughUnderpass));
    theirs = std::min(theirs, secondsFor(modules, throughSpirvTools));
  }
  std::printf("%7zu %7zu %6.2f %10.2f %14.2f %6.1fx %8.2f  %s\n", modules.size(), refused,
              bytes / 1e6, ours * 1e3, theirs * 1e3, theirs / ours, ours * 1e9 / bytes,
              name.c_str());
}

}  // namespace
}  // namespace underpass::bench

int main(int argc, char** argv) {
  using namespace underpass::bench;
  try {
    std::puts("modules refused     MB     our ms SPIRV-Tools ms   ratio  ns/byte  input");
    for (int i = 1; i < argc; ++i) compare(argv[i], readFolder(argv[i]));
    for (const size_t bytes : {500'000, 5'000'000}) compare("generated", {generateBytes(bytes)});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "underpass_bench: %s\n", error.what());
    return 1;
  }
}
