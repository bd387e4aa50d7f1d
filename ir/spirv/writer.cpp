#include "ir/spirv/writer.h"

#include "ir/effects.h"

namespace underpass::ir::spirv {
namespace {

class Writer {
 public:
  std::vector<Word> run(const Module& module) {
    const Module::Header& header = module.header();
    words_.reserve(module.expectedWords() + module.expectedWords() / 8 + 1024);
    words_ = {spv::MagicNumber, header.version, header.generator, header.bound, header.schema};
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
    const size_t start = words_.size();
    words_.push_back(0);
    if (!instruction->isUnknown()) {
      if (instruction->hasType()) words_.push_back(instruction->type()->id());
      if (instruction->id() != 0) words_.push_back(instruction->id());
    }
    for (const Operand& operand : instruction->operands()) words_.push_back(operand.word());
    words_[start] = static_cast<Word>(words_.size() - start) << 16 | instruction->op();
  }

  std::vector<Word> words_;
  const Instruction* line_ = nullptr;
  std::vector<const Instruction*> lines_;
};

}  // namespace

std::vector<Word> write(const Module& module) { return Writer().run(module); }

}  // namespace underpass::ir::spirv
