#include "ir/spirv/writer.h"

#include "ir/effects.h"

namespace underpass::ir::spirv {
namespace {

constexpr size_t kSpareWords = 256;
constexpr size_t kMaxLeadingWords = 3;  // Opcode, result type and result id.

class Writer {
 public:
  std::vector<Word> run(const Module& module) {
    const Module::Header& header = module.header();
    words_ = {spv::MagicNumber, header.version, header.generator, header.bound, header.schema};
    size_ = words_.size();
    words_.resize(module.expectedWords() + module.expectedWords() / 8 + kSpareWords);
    for (size_t i = 0; i < static_cast<size_t>(Section::Functions); ++i) {
      list(module.section(static_cast<Section>(i)));
    }
    for (const Function* function : module.functions()) {
      withLine(function);
      list(function->parameters());
      for (const Block* block : function->blocks()) {
        withLine(block);
        list(block->body());
        if (isTerminator(block->terminator())) line_ = nullptr;
      }
      list(function->epilogue());
    }
    words_.resize(size_);
    return std::move(words_);
  }

 private:
  void list(const InstructionList& instructions) {
    for (const Instruction* instruction : instructions) withLine(instruction);
  }

  void withLine(const Instruction* instruction) {
    if (instruction->line() && instruction->line() != line_) {
      line_ = instruction->line();
      for (const Instruction* line = line_; line; line = line->line()) lines_.push_back(line);
      for (; !lines_.empty(); lines_.pop_back()) encode(lines_.back());
    }
    encode(instruction);
  }

  void encode(const Instruction* instruction) {
    const size_t most = size_ + kMaxLeadingWords + instruction->size();
    if (most > words_.size()) words_.resize(2 * most);
    Word* const start = words_.data() + size_;
    Word* next = start + 1;
    if (!instruction->isUnknown()) {
      if (instruction->hasType()) *next++ = instruction->type()->id();
      if (instruction->id() != 0) *next++ = instruction->id();
    }
    for (const Operand& operand : instruction->operands()) *next++ = operand.word();
    *start = static_cast<Word>(next - start) << 16 | instruction->op();
    size_ += next - start;
  }

  std::vector<Word> words_;
  size_t size_ = 0;  // How many of them are written.
  const Instruction* line_ = nullptr;
  std::vector<const Instruction*> lines_;
};

}  // namespace

std::vector<Word> write(const Module& module) { return Writer().run(module); }

}  // namespace underpass::ir::spirv
