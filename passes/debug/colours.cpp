#include "passes/debug/colours.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "ir/constants.h"
#include "ir/types.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/interface_vectors.h"

namespace underpass::passes {

using namespace ir;

namespace {

using Outputs = std::vector<InterfaceVector>;

// Outputs at index 1 are blend factors, not colours.
Outputs colourOutputs(const EntryPoint& entry, const Interface& interface) {
  if (entry.stage() != spv::ExecutionModelFragment) return {};
  Outputs outputs = vectorsOf(entry.module(), interface);
  std::erase_if(outputs, [](const InterfaceVector& vector) {
    return !vector.item->isOutput || vector.item->decoration(spv::DecorationIndex).value_or(0) != 0;
  });
  return outputs;
}

// The channels of `colour` that this output covers, times `scale`.
Instruction* channels(Module& module, const InterfaceVector& output, const Colour& colour,
                      float scale = 1) {
  Instruction* type = output.type32(module);
  Args parts;
  for (size_t i = 0; i < componentCount(type); ++i) {
    const float value = colour[(output.item->component + i) % colour.size()];
    const Word bits = output.isFloat() ? std::bit_cast<Word>(value * scale)
                                       : std::lround(std::clamp(value, 0.0F, 1.0F) * 255 * scale);
    parts.emplace_back(scalarConstant(module, scalarType(type), bits));
  }
  return parts.size() == 1 ? parts[0].value : module.intern(spv::OpConstantComposite, type, parts);
}

void paint(Builder& b, const Outputs& outputs, const Colour& colour) {
  for (const InterfaceVector& output : outputs) {
    output.store(b, channels(b.module(), output, colour));
  }
}

// Looks at the exponent, because fast-math compilers take OpIsNan to be false. They may also skip
// the rounding to 16 bits, so there an exponent that is too large for it counts.
Instruction* isNonFinite(Builder& b, const InterfaceVector& output) {
  constexpr Word kExponent = 0x7F800000;
  constexpr Word kPastHalf = std::bit_cast<Word>(65536.0F);
  Module& module = b.module();
  const Word count = componentCount(output.type);
  auto each = [&](Word bits) { return splatConstant(module, uintConstant(module, bits), count); };

  Instruction* value = output.load(b);
  Instruction* bits = b.bitcast(vectorType(module, uintType(module), count), value);
  Instruction* exponent = b.apply(spv::OpBitwiseAnd, bits, each(kExponent));
  Instruction* found = b.compare(spv::OpUGreaterThanEqual, exponent,
                                 each(output.width() == 16 ? kPastHalf : kExponent));
  return count == 1 ? found : b.emit(spv::OpAny, boolType(module), {found});
}

Instruction* halve(Builder& b, const InterfaceVector& output, Instruction* value) {
  Module& module = b.module();
  const Word count = componentCount(output.type);
  if (output.isFloat()) {
    return b.apply(spv::OpFMul, value, splatConstant(module, floatConstant(module, 0.5F), count));
  }
  return b.apply(output.isSigned() ? spv::OpShiftRightArithmetic : spv::OpShiftRightLogical, value,
                 splatConstant(module, uintConstant(module, 1), count));
}

}  // namespace

bool paintFragments(const EntryPoint& entry, const Colour& colour) {
  const Interface interface(entry);
  const Outputs outputs = colourOutputs(entry, interface);
  if (outputs.empty()) return false;
  runAtOutput(entry, "underpass_paint", [&](Builder& b) { paint(b, outputs, colour); });
  return true;
}

bool showNonFinite(const EntryPoint& entry, const Colour& colour) {
  const Interface interface(entry);
  // Several variables may share a location, and so an attachment.
  std::map<Word, Outputs> byLocation;
  for (const InterfaceVector& output : colourOutputs(entry, interface)) {
    if (output.isFloat() && output.item->written) byLocation[output.location].push_back(output);
  }
  if (byLocation.empty()) return false;
  runAtOutput(entry, "underpass_show_nan", [&](Builder& b) {
    for (const auto& location : byLocation) {
      Instruction* any = nullptr;
      for (const InterfaceVector& output : location.second) {
        Instruction* found = isNonFinite(b, output);
        any = any ? b.apply(spv::OpLogicalOr, any, found) : found;
      }
      b.ifThen(any, [&] { paint(b, location.second, colour); });
    }
  });
  return true;
}

bool tintWhere(const EntryPoint& entry, Instruction* flag, const Colour& colour) {
  const Interface interface(entry);
  Outputs outputs = colourOutputs(entry, interface);
  std::erase_if(outputs, [](const InterfaceVector& output) { return !output.item->written; });
  if (outputs.empty()) return false;
  runAtOutput(entry, "underpass_tint", [&](Builder& b) {
    b.ifThen(b.load(flag), [&] {
      for (const InterfaceVector& output : outputs) {
        Instruction* half = halve(b, output, output.load(b));
        output.store(b, b.apply(output.isFloat() ? spv::OpFAdd : spv::OpIAdd, half,
                                channels(b.module(), output, colour, 0.5F)));
      }
    });
  });
  return true;
}

}  // namespace underpass::passes
