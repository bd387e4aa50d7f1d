#include "tests/ir/modules.h"

#include <fstream>
#include <iterator>
#include <stdexcept>

#include "ir/annotations.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/verify.h"

namespace underpass::test {
namespace {

std::vector<ir::Instruction*> everything(ir::Module& module) {
  std::vector<ir::Instruction*> result;
  for (size_t i = 0; i < ir::kSectionCount; ++i) {
    for (ir::Instruction* item : module.section(static_cast<ir::Section>(i))) {
      result.push_back(item);
    }
  }
  for (const ir::Function* function : module.functions()) {
    for (ir::Instruction* item : function->instructions()) result.push_back(item);
  }
  return result;
}

}  // namespace

Spirv shader(const Parts& parts) {
  return assemble("OpCapability Shader\n" + parts.capabilities + "\n" + parts.imports + R"(
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" %in %out
    )" + parts.debug +
                  R"(
    OpName %main "main"
    OpName %in "in"
    OpName %out "out"
    OpDecorate %in Location 0
    OpDecorate %out Location 0
    )" + parts.decorations +
                  R"(
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %int = OpTypeInt 32 1
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %vec2 = OpTypeVector %float 2
    %true = OpConstantTrue %bool
    %i0 = OpConstant %int 0
    %i1 = OpConstant %int 1
    %i2 = OpConstant %int 2
    %f0 = OpConstant %float 0
    %f1 = OpConstant %float 1
    %f2 = OpConstant %float 2
    %minus1 = OpConstant %float -1
    %local = OpTypePointer Function %float
    %input = OpTypePointer Input %float
    %output = OpTypePointer Output %float
    %in = OpVariable %input Input
    %out = OpVariable %output Output
    )" + parts.globals +
                  "\n%main = OpFunction %void None %action\n%entry = OpLabel\n" + parts.body +
                  "\nOpReturn\nOpFunctionEnd\n" + parts.functions);
}

Spirv busyShader(const GlslOptions& options) {
  return compileGlsl(Stage::Fragment, R"(#version 450
    layout(constant_id = 1) const int kSteps = 3;
    layout(constant_id = 2) const bool kTint = true;
    layout(binding = 0) uniform sampler2D picture;
    layout(binding = 1) buffer Counters { uint hits; float weights[]; };
    layout(location = 0) in vec2 place;
    layout(location = 1) flat in int mode;
    layout(location = 0) out vec4 colour;
    struct Light { vec3 direction; float power[2]; };

    float shade(Light light, inout float total) {
      if (light.power[1] < 0.0) return 0.0;
      total += light.power[0];
      return max(dot(light.direction, vec3(place, 1.0)), 0.0);
    }

    void main() {
      float samples[kSteps + 1];
      float total = 0.0;
      Light light = Light(vec3(0.0, 1.0, 0.5), float[](2.0, place.x));
      for (int i = 0; i <= kSteps; ++i) {
        if (weights[i] == 0.0) continue;
        samples[i] = shade(light, total) * weights[i];
        if (total > 4.0 && mode != 2) break;
      }
      vec4 result = textureOffset(picture, place, ivec2(1, -1));
      switch (mode) {
        case 0: result.x = samples[1];
        case 1: result.yz = result.zy; break;
        case -7: discard;
        default: atomicAdd(hits, 1u);
      }
      colour = kTint ? result * total : result;
    })",
                     options);
}

Spirv producerShader(const std::string& name, int spirvMinor) {
  std::ifstream file(PRODUCERS_FOLDER "/" + name + ".spvasm");
  if (!file) throw std::runtime_error("no assembly named " + name);
  return assemble({std::istreambuf_iterator<char>(file), {}}, spirvMinor);
}

size_t offsetOf(const Spirv& words, spv::Op op) {
  size_t offset = 5;
  while ((words.at(offset) & 0xFFFF) != op) offset += words[offset] >> 16;
  return offset;
}

Spirv withFutureOp(Spirv words, spv::Op op) {
  words[offsetOf(words, op)] += kFutureOp - op;
  return words;
}

std::unique_ptr<ir::Module> load(const Spirv& words) {
  auto module = ir::spirv::read(words);
  if (!module) throw std::runtime_error(module.error().describe());
  return std::move(*module);
}

ir::Instruction* named(ir::Module& module, const std::string& name) {
  for (ir::Instruction* item : everything(module)) {
    if (ir::nameOf(item) == name) return item;
  }
  throw std::runtime_error("nothing is named " + name);
}

ir::Instruction* first(ir::Module& module, spv::Op op) { return all(module, op).at(0); }

std::vector<ir::Instruction*> all(ir::Module& module, spv::Op op) {
  std::vector<ir::Instruction*> result = everything(module);
  std::erase_if(result, [&](const ir::Instruction* item) { return !item->is(op); });
  return result;
}

std::string faults(const ir::Module& module) {
  const std::optional<ir::Error> fault = ir::verify(module);
  return fault ? fault->describe() : validate(ir::spirv::write(module));
}

std::string errorOf(const std::function<void()>& work) {
  const auto result = ir::attempt([&] {
    work();
    return true;
  });
  return result ? "" : result.error().describe();
}

std::string excerpt(const std::string& text, const std::string& part) {
  return text.find(part) == std::string::npos ? text : part;
}

}  // namespace underpass::test
