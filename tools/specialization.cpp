#include "tools/specialization.h"

#include <bit>
#include <charconv>

#include "ir/annotations.h"
#include "passes/optimize/specialize.h"
#include "tools/files.h"

namespace underpass::tools {
namespace {

template <class T>
T parseNumber(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw Failure("--specialize: \"" + std::string(text) + "\" is not a number of the right type");
  }
  return value;
}

uint64_t parseBits(const ir::Instruction* type, std::string_view text) {
  if (type->is(spv::OpTypeBool)) {
    return text == "true" || (text != "false" && parseNumber<uint32_t>(text) != 0);
  }
  if (type->is(spv::OpTypeInt)) {
    return text.starts_with('-') ? parseNumber<int64_t>(text) : parseNumber<uint64_t>(text);
  }
  if (type->literal(0) == 64) return std::bit_cast<uint64_t>(parseNumber<double>(text));
  if (type->literal(0) == 32) return std::bit_cast<uint32_t>(parseNumber<float>(text));
  throw Failure("--specialize: only floats of 32 and 64 bits can be given");
}

passes::SpecValue parseSpecValue(ir::Module& module, std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw Failure("--specialize takes ID=VALUE");
  const auto id = parseNumber<ir::Word>(text.substr(0, equals));
  for (const ir::Instruction* global : module.globals()) {
    if (ir::decoration(global, spv::DecorationSpecId) == id) {
      return {id, parseBits(global->type(), text.substr(equals + 1))};
    }
  }
  throw Failure("--specialize: the module has no specialization constant " + std::to_string(id));
}

}  // namespace

void applySpecialization(ir::Module& module, const std::vector<std::string>& assignments) {
  std::vector<passes::SpecValue> values;
  values.reserve(assignments.size());
  for (const std::string& text : assignments) values.push_back(parseSpecValue(module, text));
  passes::specialize(module, values);
}

}  // namespace underpass::tools
