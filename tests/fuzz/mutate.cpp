#include "tests/fuzz/mutate.h"

#include "ir/operand_decoder.h"
#include "tests/fuzz/spirv_input.h"

namespace underpass::test {
namespace {

using namespace ir::spirv;
using ir::Word;
using Words = std::vector<Word>;

constexpr Word kUnknownOp = 0x7FF0;
constexpr Word kCoreOpcodes = 404;

// What the passes look for, and compilers seldom make.
constexpr spv::Op kRareOps[] = {spv::OpCopyMemory,
                                spv::OpCopyObject,
                                spv::OpUndef,
                                spv::OpPhi,
                                spv::OpSelect,
                                spv::OpFunctionCall,
                                spv::OpAccessChain,
                                spv::OpInBoundsAccessChain,
                                spv::OpCompositeInsert,
                                spv::OpCompositeExtract,
                                spv::OpVectorShuffle,
                                spv::OpExtInst,
                                spv::OpSpecConstantOp,
                                spv::OpSpecConstantComposite,
                                spv::OpConstantComposite,
                                spv::OpConstantNull,
                                spv::OpTypeArray,
                                spv::OpTypeRuntimeArray,
                                spv::OpTypeStruct,
                                spv::OpTypePointer,
                                spv::OpTypeForwardPointer,
                                spv::OpVariable,
                                spv::OpEmitStreamVertex,
                                spv::OpAtomicIAdd,
                                spv::OpSwitch,
                                spv::OpLoopMerge,
                                spv::OpLine,
                                spv::OpDecorationGroup,
                                spv::OpGroupDecorate,
                                spv::OpGroupMemberDecorate,
                                spv::OpExecutionMode,
                                spv::OpExecutionModeId,
                                spv::OpEntryPoint};
constexpr Word kBuiltIns[] = {
    spv::BuiltInPosition,   spv::BuiltInClipDistance,  spv::BuiltInCullDistance,
    spv::BuiltInBaseVertex, spv::BuiltInDrawIndex,     spv::BuiltInVertexIndex,
    spv::BuiltInSampleMask, spv::BuiltInPatchVertices, spv::BuiltInHelperInvocation,
    spv::BuiltInFragCoord,  spv::BuiltInInvocationId,  spv::BuiltInWorkgroupSize,
    spv::BuiltInFragDepth};
constexpr Word kEdgeNumbers[] = {0,   1,   8,      16,      32,         64,         65,
                                 255, 256, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};

class Mutator {
 public:
  Mutator(Words& words, Dice& dice) : words_(words), dice_(dice) {
    for (size_t at = kHeaderWords; at < words.size(); at += length(at)) {
      if (length(at) == 0 || length(at) > words.size() - at) break;
      starts_.push_back(at);
      if (resultAt(at)) definitions_.push_back(at);
    }
  }

  void run() {
    if (definitions_.empty()) return;
    const size_t at = dice_.among(starts_);
    switch (dice_.below(16)) {
      case 0: return changeOpcode(at);
      case 1: return remove(at);
      case 2: return move(at);
      case 3: return resize(at);
      case 4: return insert(at, copyOf(at));
      case 5: return decorate();
      case 6:
      case 7:
      case 8: return invent();
      default: return changeOperand(at);
    }
  }

 private:
  size_t length(size_t at) const { return words_[at] >> 16; }
  Word opcode(size_t at) const { return words_[at] & 0xFFFF; }
  Words copyOf(size_t at) const { return {&words_[at], &words_[at] + length(at)}; }
  Word number() { return dice_.oneIn(3) ? dice_.among(kEdgeNumbers) : dice_.below(5); }
  Word anyOpcode() { return dice_.oneIn(3) ? dice_.below(kCoreOpcodes) : +dice_.among(kRareOps); }
  Word anyId() { return words_[resultAt(dice_.among(definitions_))]; }

  // Where its result id is, or 0.
  size_t resultAt(size_t at) const {
    const OpInfo* info = findOp(opcode(at));
    return info && info->hasResult && length(at) > 1U + info->hasType ? at + 1 + info->hasType : 0;
  }

  // A random one of `places` that fits, or else any.
  template <class Fits>
  size_t search(const std::vector<size_t>& places, Fits fits) {
    const size_t start = dice_.below(places.size());
    for (size_t i = 0; i < places.size(); ++i) {
      if (const size_t at = places[(start + i) % places.size()]; fits(at)) return at;
    }
    return places[start];
  }

  // Another id from the same kind of instruction, or of the same type.
  Word idLike(Word id) {
    const size_t model =
        search(definitions_, [&](size_t at) { return words_[resultAt(at)] == id; });
    const bool byType = dice_.oneIn(2) && findOp(opcode(model))->hasType;
    return words_[resultAt(search(definitions_, [&](size_t at) {
      return at != model &&
             (byType ? words_[at + 1] == words_[model + 1] : opcode(at) == opcode(model));
    }))];
  }

  Word anyType() {
    return words_[resultAt(search(
        definitions_, [&](size_t at) { return findOp(opcode(at))->opClass == OpClass::Type; }))];
  }

  // The words that hold ids, the result type included.
  std::vector<size_t> idsIn(size_t at) const {
    const OpInfo* info = findOp(opcode(at));
    const size_t first = info ? 1U + info->hasType + info->hasResult : 1;
    if (!info || first > length(at)) return {};
    std::vector<size_t> places(info->hasType, at + 1);
    std::vector<Field> fields;
    decodeOperands(static_cast<spv::Op>(opcode(at)),
                   std::span(words_).subspan(at + first, length(at) - first), nullptr, fields);
    for (const Field& field : fields) {
      if (field.category == Category::Id) places.push_back(at + first + field.first);
    }
    return places;
  }

  void changeOperand(size_t at) {
    if (length(at) == 1) return;
    const size_t place = at + 1 + dice_.below(length(at) - 1);
    Word& word = words_[place];
    if (place == resultAt(at)) {
      words_[kVersionWord] = 1 << 16 | dice_.below(7) << 8;
    } else if (std::ranges::count(idsIn(at), place) == 0) {
      word = dice_.oneIn(3) ? dice_.below(80) : number();
    } else {
      word = dice_.oneIn(4) ? anyId() : idLike(word);
    }
  }

  void changeOpcode(size_t at) {
    const OpInfo* before = findOp(opcode(at));
    Word chosen = kUnknownOp;
    for (int tries = 0; before && tries < 8 && chosen == kUnknownOp; ++tries) {
      const Word other = dice_.oneIn(2) ? anyOpcode() : opcode(at) + dice_.below(13) - 6;
      const OpInfo* info = findOp(other);
      if (info && info->hasType == before->hasType && info->hasResult == before->hasResult &&
          info->requiredOperands <= before->requiredOperands) {
        chosen = other;
      }
    }
    words_[at] = length(at) << 16 | (dice_.oneIn(4) ? kUnknownOp : chosen);
  }

  void remove(size_t at) {
    if (resultAt(at)) {
      const Word id = words_[resultAt(at)];
      const Word successor = idLike(id);
      for (const size_t user : starts_) {
        if (std::count(&words_[user], &words_[user] + length(user), id) == 0) continue;
        for (const size_t place : idsIn(user)) {
          if (words_[place] == id) words_[place] = successor;
        }
      }
    }
    words_.erase(words_.begin() + at, words_.begin() + at + length(at));
  }

  void move(size_t at) {
    const size_t to = search(starts_, [&](size_t other) { return other + 40 - at < 80; });
    const auto start = words_.begin() + at;
    if (to < at) std::rotate(words_.begin() + to, start, start + length(at));
    if (to > at) std::rotate(start, start + length(at), words_.begin() + to);
  }

  void resize(size_t at) {
    const auto end = words_.begin() + at + length(at);
    if (length(at) > 1 && dice_.oneIn(2)) {
      words_[at] -= 1 << 16;
      words_.erase(end - 1);
    } else {
      words_[at] += 1 << 16;
      words_.insert(end, dice_.oneIn(3) ? number() : anyId());
    }
  }

  // It gets a fresh id, which a later instruction then uses.
  void insert(size_t at, Words instruction) {
    instruction[0] = instruction.size() << 16 | (instruction[0] & 0xFFFF);
    const OpInfo* info = findOp(instruction[0] & 0xFFFF);
    if (info && info->hasResult && instruction.size() > 1U + info->hasType) {
      const Word id = instruction[1 + info->hasType] = words_[kBoundWord]++;
      const bool isType = info->opClass == OpClass::Type;
      const size_t user = search(starts_, [&](size_t other) { return other >= at; });
      for (const size_t place : idsIn(user)) {
        const bool isResultType = place + 1 == resultAt(user);
        if (user < at || (isResultType && !isType) || dice_.oneIn(3)) continue;
        words_[place] = id;
        break;
      }
    }
    words_.insert(words_.begin() + at, instruction.begin(), instruction.end());
  }

  // A place among its like.
  size_t placeFor(Word op) {
    const OpInfo& info = *findOp(op);
    Word neighbour = dice_.among({spv::OpLoad, spv::OpStore, spv::OpReturn});
    if (info.opClass == OpClass::Type || info.opClass == OpClass::Constant || info.annotates ||
        op == spv::OpVariable || op == spv::OpEntryPoint ||
        (op >= spv::OpDecorationGroup && op <= spv::OpGroupMemberDecorate)) {
      neighbour = dice_.among({spv::OpVariable, spv::OpConstant, spv::OpTypePointer});
    }
    return search(starts_, [&](size_t at) { return opcode(at) == neighbour; });
  }

  void appendOperands(Words& instruction, Slice operands, size_t before) {
    const bool wantsTypes = findOp(instruction[0])->opClass == OpClass::Type;
    for (const OperandSpec& spec : operandSpecs(operands)) {
      const OperandKind& kind = kindOf(spec);
      const Word count = spec.quantifier == Quantifier::One    ? 1
                         : spec.quantifier == Quantifier::Many ? dice_.below(4)
                                                               : dice_.below(2);
      for (Word i = 0; i < count; ++i) {
        const bool isPair = kind.category == Category::IdPair ||
                            kind.category == Category::SwitchCase ||
                            kind.category == Category::IdAndLiteral;
        if (kind.category == Category::Id || isPair) {
          const size_t earlier = search(definitions_, [&](size_t at) { return at < before; });
          instruction.push_back(wantsTypes && !dice_.oneIn(3) ? anyType()
                                                              : words_[resultAt(earlier)]);
          if (isPair) instruction.push_back(anyId());
        } else if (kind.category == Category::SpecOpcode) {
          const Word inner = anyOpcode();
          instruction.push_back(inner);
          if (findOp(inner) && inner != spv::OpSpecConstantOp) {
            appendOperands(instruction, findOp(inner)->operands, before);
          }
        } else {
          instruction.push_back(dice_.oneIn(2) ? dice_.below(80) : dice_.below(8));
        }
      }
    }
  }

  void invent() {
    const Word op = anyOpcode();
    const OpInfo* info = findOp(op);
    if (!info) return;
    const size_t at = placeFor(op);
    Words instruction{op};
    if (info->hasType) instruction.push_back(anyType());
    if (info->hasResult) instruction.push_back(0);
    appendOperands(instruction, info->operands, at);
    insert(at, std::move(instruction));
  }

  void decorate() {
    const bool onMember = dice_.oneIn(3);
    const Word kind = onMember ? spv::OpTypeStruct : spv::OpVariable;
    const size_t target = search(definitions_, [&](size_t at) { return opcode(at) == kind; });
    Words instruction{onMember ? spv::OpMemberDecorate : spv::OpDecorate,
                      dice_.oneIn(8) ? anyId() : words_[resultAt(target)]};
    if (onMember) instruction.push_back(number());
    if (dice_.oneIn(2)) {
      instruction.insert(instruction.end(), {spv::DecorationBuiltIn, dice_.among(kBuiltIns)});
    } else {
      instruction.insert(instruction.end(), {dice_.below(spv::DecorationAlignment), number()});
    }
    insert(definitions_.front(), std::move(instruction));
  }

  Words& words_;
  Dice& dice_;
  std::vector<size_t> starts_;
  std::vector<size_t> definitions_;  // The starts of instructions with a result.
};

}  // namespace

void mutate(std::vector<ir::Word>& module, Dice& dice) { Mutator(module, dice).run(); }

}  // namespace underpass::test
