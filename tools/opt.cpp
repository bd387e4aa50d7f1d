#include "tools/opt.h"

#include "ir/print.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "passes/optimize/simplify.h"
#include "tools/files.h"
#include "tools/out_of_memory.h"
#include "tools/specialization.h"
#include "tools/validate.h"

namespace underpass::tools {
namespace {

void checkResult(const std::string& name, const std::vector<uint32_t>& input,
                 const std::vector<uint32_t>& result) {
  const std::string problems = validate(result);
  if (problems.empty()) return;
  const std::string inputProblems = validate(input);
  if (!inputProblems.empty()) throw Failure(name + ": the input is not valid: " + inputProblems);
  throw Failure(name + ": the input is valid, but the result is not: " + problems);
}

void transform(const OptOptions& options) {
  const std::vector<uint32_t> input = readWords(options.input);
  std::unique_ptr<ir::Module> module = ir::spirv::readOrFail(input);
  applySpecialization(*module, options.specialization);
  lower(module, options.lower);
  if (options.simplify) passes::simplify(*module);

  const std::vector<uint32_t> words = ir::spirv::write(*module);
  if (options.validate) checkResult(options.input, input, words);
  if (options.print) writeFile("-", ir::print(*module));
  if (options.output.empty()) return;
  writeFile(options.output,
            {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)});
}

}  // namespace

void runOpt(const OptOptions& options) {
  const Activity activity("working on " + options.input);
  const auto result = ir::attempt([&] {
    transform(options);
    return true;
  });
  if (!result) throw Failure(options.input + ": " + result.error().describe());
}

}  // namespace underpass::tools
