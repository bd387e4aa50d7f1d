#include "ir/print.h"

#include <bit>
#include <charconv>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/operand_decoder.h"
#include "ir/types.h"

namespace underpass::ir {
namespace {

using spirv::Category;
using spirv::Field;

// Types and names are repeated at every use, so long ones are cut short.
constexpr int kMaxInlineDepth = 4;
constexpr size_t kMaxNameLength = 40;

std::string quote(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '\n') {
      quoted += "\\n";
    } else if (code < ' ' || code == 0x7F) {
      quoted += {'\\', 'x', "0123456789abcdef"[code >> 4], "0123456789abcdef"[code & 15]};
    } else {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter;
    }
  }
  return quoted + "\"";
}

std::string label(const Instruction* value) {
  std::string name;
  for (const char letter : nameOf(value)) {
    if (letter == '(' || name.size() == kMaxNameLength) break;  // glslang appends the signature.
    name += std::isalnum(static_cast<unsigned char>(letter)) ? letter : '_';
  }
  return "%" + name + (name.empty() ? "" : ".") + std::to_string(value->id());
}

std::string scalarText(const Instruction* type, uint64_t bits) {
  if (type->is(spv::OpTypeBool)) return bits ? "true" : "false";
  const Word spare = 64 - type->literal(0);
  if (type->is(spv::OpTypeInt)) {
    if (type->literal(1) == 0) return std::to_string(bits) + "u";
    return std::to_string(static_cast<int64_t>(bits << spare) >> spare);
  }
  if (spare != 0 && spare != 32) return "bits(" + std::to_string(bits) + ")";
  char digits[32];
  const auto end = spare == 0 ? std::to_chars(digits, digits + 32, std::bit_cast<double>(bits))
                              : std::to_chars(digits, digits + 32,
                                              std::bit_cast<float>(static_cast<Word>(bits)));
  const std::string text(digits, end.ptr);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

// Plain scalar constants and types without identity are spelt out where they are used.
bool isInlined(const Instruction* global) {
  switch (global->op()) {
    case spv::OpTypeVoid:
    case spv::OpTypeBool:
    case spv::OpTypeInt:
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
    case spv::OpTypeArray:
    case spv::OpTypePointer: return global->annotations().empty();
    case spv::OpTypeFloat: return global->annotations().empty() && global->size() == 1;
    default: return scalarBits(global) && global->annotations().empty();
  }
}

std::string reference(const Instruction* value, int depth = 0) {
  if (!isInlined(value) || depth > kMaxInlineDepth) return label(value);
  auto inner = [&](size_t index) { return reference(value->value(index), depth + 1); };
  auto number = [&](size_t index) { return std::to_string(value->literal(index)); };
  switch (value->op()) {
    case spv::OpTypeVoid: return "void";
    case spv::OpTypeBool: return "bool";
    case spv::OpTypeInt: return (value->literal(1) ? "i" : "u") + number(0);
    case spv::OpTypeFloat: return "f" + number(0);
    case spv::OpTypeVector: return "vec" + number(1) + "<" + inner(0) + ">";
    case spv::OpTypeMatrix: return "mat" + number(1) + "<" + inner(0) + ">";
    case spv::OpTypeArray: {
      const std::optional<Word> length = indexValue(value->value(1));
      return "array<" + inner(0) + ", " + (length ? std::to_string(*length) : inner(1)) + ">";
    }
    case spv::OpTypePointer:
      return "ptr<" + spirv::enumerantName("StorageClass", value->literal(0)) + ", " + inner(1) +
             ">";
    default: return scalarText(value->type(), scalarBits(value).value_or(0));
  }
}

std::string maskText(const Field& field, Word mask) {
  if (mask == 0) return "None";
  std::string text;
  for (; mask != 0; mask &= mask - 1) {
    text += (text.empty() ? "" : "|") + spirv::enumerantName(field.kind->name, mask & -mask);
  }
  return text;
}

std::string fieldText(const Instruction* instruction, const Field& field) {
  const Word word = instruction->literal(field.first);
  switch (field.category) {
    case Category::Id: return reference(instruction->value(field.first));
    case Category::String: return quote(instruction->string(field.first));
    case Category::SpecOpcode: return spirv::opName(word).substr(2);
    case Category::ValueEnum: return spirv::enumerantName(field.kind->name, word);
    case Category::BitEnum: return maskText(field, word);
    default: break;
  }
  std::string text;
  for (size_t i = 0; i < field.count; ++i) {
    text += (i ? " " : "") + std::to_string(instruction->literal(field.first + i));
  }
  return field.category == Category::Raw ? "raw(" + text + ")" : text;
}

std::string operandsText(const Instruction* instruction, size_t from, const char* separator) {
  std::vector<Word> words;
  for (const Operand& operand : instruction->operands()) words.push_back(operand.word());
  std::vector<Field> fields;
  const Instruction* first = words.empty() ? nullptr : instruction->operand(0).value();
  spirv::decodeOperands(instruction->op(), words, first, fields);
  std::string text;
  for (const Field& field : fields) {
    if (field.first < from) continue;
    text += (text.empty() ? "" : separator) + fieldText(instruction, field);
  }
  return text;
}

std::string annotationsText(const Instruction* target) {
  std::vector<std::string> parts;
  for (const Instruction* annotation : target->annotations()) {
    if (annotation->is(spv::OpName)) continue;
    parts.push_back((annotatedMember(annotation) ? "." : "") + operandsText(annotation, 1, " "));
  }
  std::string text;
  for (; !parts.empty(); parts.pop_back()) text += (text.empty() ? " [" : ", ") + parts.back();
  return text.empty() ? text : text + "]";
}

std::string instructionText(const Instruction* instruction) {
  std::string text;
  if (instruction->id() != 0) {
    text = label(instruction);
    if (instruction->hasType()) text += ": " + reference(instruction->type());
    text += " = ";
  }
  const std::string name = spirv::opName(instruction->op());
  text += instruction->isUnknown() ? name : name.substr(2);
  if (instruction->size() > 0) text += " " + operandsText(instruction, 0, ", ");
  text += annotationsText(instruction);
  if (const Instruction* line = instruction->line(); line && line->is(spv::OpLine)) {
    text += "  ; line " + std::to_string(line->literal(1));
  }
  return text + "\n";
}

std::string functionText(const Function* function) {
  std::string text = "\nfunction " + label(function) + "(";
  for (const Instruction* parameter : function->parameters()) {
    if (parameter->previous()) text += ", ";
    text += label(parameter) + ": " + reference(parameter->type()) + annotationsText(parameter);
  }
  text += "): " + reference(function->type()) + annotationsText(function) + " {\n";
  for (const Block* block : function->blocks()) {
    text += label(block) + ":\n";
    for (const Instruction* instruction : block->body())
      text += "  " + instructionText(instruction);
  }
  text += "}\n";
  for (const Instruction* instruction : function->epilogue()) {
    if (!instruction->is(spv::OpFunctionEnd)) text += instructionText(instruction);
  }
  return text;
}

}  // namespace

std::string print(const Module& module) {
  const Word version = module.header().version;
  std::string text =
      "SPIR-V " + std::to_string(version >> 16) + "." + std::to_string(version >> 8 & 0xFF) + "\n";
  for (size_t i = 0; i < static_cast<size_t>(Section::Functions); ++i) {
    for (const Instruction* instruction : module.section(static_cast<Section>(i))) {
      if (instruction->isAnnotation() || isInlined(instruction)) continue;
      text += instructionText(instruction);
    }
  }
  for (const Function* function : module.functions()) text += functionText(function);
  return text;
}

std::string printType(const Instruction* type) { return reference(type); }

}  // namespace underpass::ir
