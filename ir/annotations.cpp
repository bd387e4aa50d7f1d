#include "ir/annotations.h"

#include "ir/error.h"
#include "ir/grammar.h"
#include "ir/limits.h"

namespace underpass::ir {
namespace {

size_t kindIndex(const Decoration& decoration) { return decoration.member() ? 2 : 1; }

Instruction* findDecoration(const Instruction* target, spv::Decoration kind) {
  for (Instruction* annotation : target->annotations()) {
    if (annotation->is(spv::OpDecorate) && annotation->literal(1) == kind) return annotation;
  }
  return nullptr;
}

// Adds to `to`, or to the given member of it, an annotation like `original`, in the same section.
void copyAnnotation(Module& module, const Instruction* original, Instruction* to,
                    const Operand* member = nullptr) {
  Args args = original->args();
  args[0] = to;
  spv::Op op = original->op();
  if (member) {
    args.insert(args.begin() + 1, member->word());
    op = op == spv::OpDecorateString ? spv::OpMemberDecorateString : spv::OpMemberDecorate;
  }
  Instruction* copy = module.create(op, nullptr, args);
  Module::setFirstRawOperand(copy, original->firstRawOperand() + args.size() - original->size());
  original->list()->append(copy);
}

}  // namespace

bool Decoration::matches(const Instruction* annotation) {
  return annotation->is(spv::OpDecorate) || annotation->is(spv::OpMemberDecorate) ||
         annotation->is(spv::OpDecorateId) || annotation->is(spv::OpDecorateString) ||
         annotation->is(spv::OpMemberDecorateString);
}

std::optional<Word> Decoration::member() const { return annotatedMember(instruction); }

Word Decoration::kind() const { return instruction->literal(kindIndex(*this)); }

Word Decoration::parameter() const {
  const size_t index = kindIndex(*this) + 1;
  return index < instruction->size() ? instruction->literal(index) : 0;
}

Args Decoration::args() const { return instruction->args(kindIndex(*this)); }

std::optional<Word> decoration(const Instruction* target, spv::Decoration kind) {
  Instruction* found = findDecoration(target, kind);
  return found ? std::optional(Decoration{found}.parameter()) : std::nullopt;
}

void decorate(Module& module, Instruction* target, const Args& kindAndParameters) {
  Args args{target};
  args.insert(args.end(), kindAndParameters.begin(), kindAndParameters.end());
  module.add(Section::Decorations, spv::OpDecorate, nullptr, args);
}

bool removeDecoration(Instruction* target, spv::Decoration kind) {
  bool removed = false;
  for (Instruction* annotation : target->annotations()) {
    if (!annotation->is(spv::OpDecorate) || annotation->literal(1) != kind) continue;
    annotation->erase();
    removed = true;
  }
  return removed;
}

void removeDecorations(Instruction* target) {
  for (Instruction* annotation : target->annotations()) {
    if (!annotation->is(spv::OpName)) annotation->erase();
  }
}

std::optional<Word> annotatedMember(const Instruction* annotation) {
  const std::string_view name = spirv::findOp(annotation->op())->name;
  return name.starts_with("OpMember") ? std::optional(annotation->literal(1)) : std::nullopt;
}

void copyAnnotations(Module& module, const Instruction* from, Instruction* to) {
  if (from == to) return;
  for (const Instruction* annotation : from->annotations()) copyAnnotation(module, annotation, to);
}

std::string nameIn(const Instruction* annotation) {
  const size_t first = annotation->is(spv::OpMemberName) ? 2 : 1;
  std::string name;
  for (size_t i = 0; i < kMaxNameBytes; ++i) {
    const auto letter = static_cast<char>(annotation->literal(first + i / 4) >> (i % 4 * 8));
    if (letter == 0) break;
    name += letter;
  }
  return name;
}

std::string nameOf(const Instruction* target) {
  for (const Instruction* annotation : target->annotations()) {
    if (annotation->is(spv::OpName)) return nameIn(annotation);
  }
  return {};
}

void setName(Module& module, Instruction* target, std::string_view name) {
  for (Instruction* annotation : target->annotations()) {
    if (annotation->is(spv::OpName)) annotation->erase();
  }
  Args args{target};
  appendString(args, name);
  module.add(Section::Names, spv::OpName, nullptr, args);
}

void expandDecorationGroups(Module& module) {
  size_t work = 0;
  std::vector<Instruction*> finished;
  for (Instruction* instruction : module.section(Section::Decorations)) {
    const bool onMembers = instruction->is(spv::OpGroupMemberDecorate);
    if (instruction->is(spv::OpDecorationGroup)) finished.push_back(instruction);
    if (!onMembers && !instruction->is(spv::OpGroupDecorate)) continue;

    const Instruction* group = instruction->value(0);
    for (size_t i = 1; i < instruction->size(); i += onMembers ? 2 : 1) {
      const Operand* member = onMembers ? &instruction->operand(i + 1) : nullptr;
      for (const Instruction* annotation : group->annotations()) {
        work += annotation->size();
        if (work > kMaxExpansion) {
          unsupported("its decoration groups expand to too many decorations");
        }
        if (!Decoration::matches(annotation) || annotatedMember(annotation)) continue;
        copyAnnotation(module, annotation, instruction->value(i), member);
      }
    }
    finished.push_back(instruction);
  }
  for (Instruction* instruction : finished) {
    if (!instruction->is(spv::OpDecorationGroup)) instruction->erase();
  }
  for (Instruction* instruction : finished) {
    if (instruction->uses().empty()) instruction->erase();
  }
}

}  // namespace underpass::ir
