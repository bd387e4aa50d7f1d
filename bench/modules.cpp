#include "bench/modules.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <filesystem>
#include <fstream>

#include "ir/annotations.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/entry_point.h"
#include "ir/spirv/writer.h"
#include "ir/types.h"

namespace underpass::bench {
namespace {

using namespace ir;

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

Words generate(int functions, bool hidesSign) {
  Module module;
  module.addCapability(spv::CapabilityShader);
  module.addCapability(spv::CapabilityClipDistance);
  module.add(Section::MemoryModel, spv::OpMemoryModel, nullptr,
             {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  Instruction* vec4 = vectorType(module, floatType(module), 4);
  Instruction* position = addGlobalVariable(module, "position", spv::StorageClassOutput, vec4);
  decorate(module, position, {spv::DecorationBuiltIn, spv::BuiltInPosition});
  Builder main = Builder::inNewFunction(module, "main", voidType(module));
  Instruction* value = nullConstant(module, vec4);
  for (int i = 0; i < functions; ++i) value = main.call(addFunction(module, i), {value});
  main.store(position, value);
  // As a shader does it: the position against a plane that the application gives.
  Instruction* plane = addGlobalVariable(module, "plane", spv::StorageClassInput, vec4);
  decorate(module, plane, {spv::DecorationLocation, 0});
  Instruction* distances = addGlobalVariable(module, "distances", spv::StorageClassOutput,
                                             arrayType(module, floatType(module), 1));
  decorate(module, distances, {spv::DecorationBuiltIn, spv::BuiltInClipDistance});
  Instruction* distance = main.emit(spv::OpDot, floatType(module), {value, main.load(plane)});
  if (hidesSign)
    distance = main.glsl(GLSLstd450FMin, distance->type(), {distance, floatConstant(module, 1)});
  main.store(main.element(distances, 0), distance);
  main.returnValue();
  EntryPoint::add(module, spv::ExecutionModelVertex, main.function(), "main")
      .completeInterfaceList();
  return spirv::write(module);
}

}  // namespace

Words generateBytes(size_t bytes, bool hidesSign) {
  constexpr int kSample = 100;
  const size_t sampleBytes = generate(kSample, hidesSign).size() * sizeof(Word);
  return generate(static_cast<int>(bytes * kSample / sampleBytes), hidesSign);
}

std::vector<Words> readFolder(const std::string& folder) {
  std::vector<Words> modules;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".spv") continue;
    Words& words = modules.emplace_back(entry.file_size() / sizeof(Word));
    std::ifstream(entry.path(), std::ios::binary)
        .read(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word));
  }
  return modules;
}

}  // namespace underpass::bench
