#pragma once

#include <spirv/unified1/spirv.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace underpass::ir {

using Word = uint32_t;

class Block;
class Function;
class Instruction;
class InstructionList;

// What an operand is set to: a value or one literal word.
struct Arg {
  Arg(Instruction* instruction) : value(instruction) {}
  template <class T>
  requires std::is_integral_v<T> || std::is_enum_v<T> Arg(T literal)
      : word(static_cast<Word>(literal)) {}

  Instruction* value = nullptr;
  Word word = 0;
};

using Args = std::vector<Arg>;

void appendString(Args& args, std::string_view text);

// One word of an instruction. When it names a value it is also a link in that value's use list.
class Operand {
 public:
  Instruction* value() const { return value_; }  // Null for a literal.
  Instruction* user() const { return user_; }
  size_t index() const;
  Word word() const;
  Arg arg() const { return value_ ? Arg(value_) : Arg(word_); }
  // Not described by this build's grammar. It may be an id or a number that looks like one.
  bool isRaw() const;

  // The only way to change an operand, so use lists are always right.
  void set(Arg arg);

 private:
  friend class Instruction;
  friend class Module;

  explicit Operand(Instruction* user) : user_(user), word_(0) {}

  Instruction* value_ = nullptr;
  Instruction* user_;
  Operand* next_ = nullptr;
  union {
    Word word_;
    Operand** link_;  // What points at this operand in the use list.
  };
};

// Walks an intrusive list. It reads ahead, so the loop's body may remove the current element.
template <class Node, class Element, Node* (*Next)(const Node*), Element (*Get)(Node*)>
class Chain {
 public:
  class Iterator {
   public:
    explicit Iterator(Node* node) : node_(node), next_(node ? Next(node) : nullptr) {}
    Element operator*() const { return Get(node_); }
    Iterator& operator++() { return *this = Iterator(next_); }
    bool operator==(const Iterator& other) const { return node_ == other.node_; }

   private:
    Node* node_;
    Node* next_;
  };

  explicit Chain(Node* first) : first_(first) {}
  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return Iterator(nullptr); }
  bool empty() const { return first_ == nullptr; }

 private:
  Node* first_;
};

// Every operation, type, constant and annotation. The result type and id are not operands.
class Instruction {
  static Operand* nextUse(const Operand* use) { return use->next_; }
  static Operand* useItself(Operand* use) { return use; }
  static Instruction* userOf(Operand* use) { return use->user_; }

 public:
  Instruction(const Instruction&) = delete;
  Instruction& operator=(const Instruction&) = delete;

  spv::Op op() const { return static_cast<spv::Op>(op_); }
  bool is(spv::Op op) const { return op_ == op; }
  Word id() const { return id_; }  // 0 without a result.
  bool hasType() const { return type_ != nullptr; }
  Instruction* type() const { return type_ ? type_ : missingType(); }
  void setType(Instruction* type) { type_ = type; }

  // The opcode is newer than this build. All its words are raw operands, its result included.
  bool isUnknown() const { return unknown_; }
  // A name, decoration or execution mode. Operand 0 is its target.
  bool isAnnotation() const { return annotation_; }

  size_t size() const { return size_; }
  size_t firstRawOperand() const { return firstRaw_; }
  std::span<Operand> operands(size_t from = 0) const;
  Operand& operand(size_t index) const;
  Instruction* value(size_t index) const;
  Word literal(size_t index) const;
  std::string string(size_t index) const;
  Args args(size_t from = 0) const;

  // Annotations are not uses: they live and die with their target.
  auto uses() const { return Chain<Operand, Operand*, nextUse, useItself>(uses_); }
  auto users() const { return Chain<Operand, Instruction*, nextUse, userOf>(uses_); }
  auto annotations() const { return Chain<Operand, Instruction*, nextUse, userOf>(annotations_); }
  // A raw word equals this id, so the value can be neither replaced nor removed.
  bool isPinned() const;
  void replaceUsesWith(Instruction* replacement);

  // The OpLine or OpNoLine in force here, if any. Its own `line` is one that it directly followed.
  Instruction* line() const { return line_; }
  void setLine(Instruction* line) { line_ = line; }

  InstructionList* list() const { return list_; }  // Null when erased or not yet placed.
  Instruction* next() const { return next_; }
  Instruction* previous() const { return previous_; }
  Block* block() const;        // Null outside blocks.
  Function* function() const;  // Null outside functions.
  Block* asBlock();
  Function* asFunction();

  // Takes it out of its list, to be inserted elsewhere.
  void unlink();
  // Removes it for good, with its annotations. Memory is the module's, so pointers stay safe.
  void erase();

  // "OpLoad %12", for messages.
  std::string describe() const;

 protected:
  Instruction() = default;

 private:
  friend class InstructionList;
  friend class Module;
  friend class Operand;

  [[noreturn]] Instruction* missingType() const;

  uint16_t op_ = 0;
  uint16_t size_ = 0;
  uint16_t firstRaw_ = 0;
  bool unknown_ = false;
  bool annotation_ = false;
  Word id_ = 0;
  Instruction* type_ = nullptr;
  Operand* operands_ = nullptr;
  Operand* uses_ = nullptr;
  Operand* annotations_ = nullptr;
  Instruction* line_ = nullptr;
  InstructionList* list_ = nullptr;
  Instruction* previous_ = nullptr;
  Instruction* next_ = nullptr;
};

class InstructionList {
  static Instruction* nextOf(const Instruction* instruction) { return instruction->next_; }
  template <class T>
  static T* downcast(Instruction* instruction) {
    return static_cast<T*>(instruction);
  }

 public:
  InstructionList() = default;
  explicit InstructionList(Instruction* owner) : owner_(owner) {}
  InstructionList(const InstructionList&) = delete;
  InstructionList& operator=(const InstructionList&) = delete;

  template <class T>
  auto as() const {
    return Chain<Instruction, T*, nextOf, downcast<T>>(first_);
  }
  auto begin() const { return as<Instruction>().begin(); }
  auto end() const { return as<Instruction>().end(); }

  bool empty() const { return first_ == nullptr; }
  Instruction* front() const { return first_; }
  Instruction* back() const { return last_; }
  Instruction* owner() const { return owner_; }  // The block or function; null for a section.

  // A null `before` appends.
  void insert(Instruction* before, Instruction* instruction);
  void append(Instruction* instruction) { insert(nullptr, instruction); }

 private:
  friend class Instruction;

  Instruction* owner_ = nullptr;
  Instruction* first_ = nullptr;
  Instruction* last_ = nullptr;
};

// The reader and writer call these for every word, so they are inline.

inline size_t Operand::index() const { return static_cast<size_t>(this - user_->operands_); }
inline Word Operand::word() const { return value_ ? value_->id_ : word_; }
inline bool Operand::isRaw() const { return index() >= user_->firstRaw_; }

inline void Operand::set(Arg arg) {
  if (value_) {
    *link_ = next_;
    if (next_) next_->link_ = link_;
  }
  value_ = arg.value;
  if (!value_) {
    word_ = arg.word;
    return;
  }
  const bool isTarget = user_->annotation_ && this == user_->operands_;
  link_ = isTarget ? &value_->annotations_ : &value_->uses_;
  next_ = *link_;
  if (next_) next_->link_ = &next_;
  *link_ = this;
}

inline std::span<Operand> Instruction::operands(size_t from) const {
  return from < size_ ? std::span<Operand>(operands_ + from, size_ - from) : std::span<Operand>();
}

inline void InstructionList::insert(Instruction* before, Instruction* instruction) {
  instruction->list_ = this;
  instruction->next_ = before;
  instruction->previous_ = before ? before->previous_ : last_;
  (instruction->previous_ ? instruction->previous_->next_ : first_) = instruction;
  (before ? before->previous_ : last_) = instruction;
}

}  // namespace underpass::ir
