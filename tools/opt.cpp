#include "tools/opt.h"

#include <bit>
#include <charconv>

#include "ir/annotations.h"
#include "ir/print.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "passes/optimize/simplify.h"
#include "passes/optimize/specialize.h"
#include "tools/files.h"
#include "tools/validate.h"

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

void transform(const OptOptions& options) {
  const std::unique_ptr<ir::Module> module = ir::spirv::readOrFail(readWords(options.input));
  std::vector<passes::SpecValue> values;
  for (const std::string& text : options.specialization) {
    values.push_back(parseSpecValue(*module, text));
  }
  passes::specialize(*module, values);
  if (options.simplify) passes::simplify(*module);

  const std::vector<uint32_t> words = ir::spirv::write(*module);
  if (const std::string problems = options.validate ? validate(words) : ""; !problems.empty()) {
    throw Failure(options.input + ": the result is not valid: " + problems);
  }
  if (options.print) writeFile("-", ir::print(*module));
  if (options.output.empty()) return;
  writeFile(options.output,
            {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)});
}

}  // namespace

void runOpt(const OptOptions& options) {
  const auto result = ir::attempt([&] {
    transform(options);
    return true;
  });
  if (!result) throw Failure(options.input + ": " + result.error().describe());
}

}  // namespace underpass::tools
