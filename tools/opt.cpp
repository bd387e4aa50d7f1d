#include "tools/opt.h"

#include "ir/print.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "passes/optimize/simplify.h"
#include "tools/files.h"
#include "tools/specialization.h"
#include "tools/validate.h"

namespace underpass::tools {
namespace {

void transform(const OptOptions& options) {
  std::unique_ptr<ir::Module> module = ir::spirv::readOrFail(readWords(options.input));
  applySpecialization(*module, options.specialization);
  lower(module, options.lower);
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
