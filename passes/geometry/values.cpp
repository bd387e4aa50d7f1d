#include "passes/geometry/values.h"

#include <spirv/unified1/spirv.hpp>

#include <algorithm>

namespace underpass::passes::geometry {
namespace {

// These bound the recursion in `insert` and `join`.
constexpr size_t kMaxDepth = 16;
constexpr size_t kMaxWeight = 4096;

}  // namespace

Values::Values(WorkBudget& budget) : budget_(budget) { make(Kind::Unknown, 0, {}); }

Value Values::make(Kind kind, uint64_t bits, std::vector<Value> operands) {
  budget_.spend(operands.size() / 4);
  Node node{.kind = kind, .bits = bits, .operands = std::move(operands)};
  for (const Value operand : node.operands) {
    const Node& part = *nodes_[operand];
    node.isRepeatable &= part.isRepeatable;
    if (kind != Kind::Composite) continue;
    node.depth = std::max(node.depth, part.depth + 1);
    node.weight += part.weight;
  }
  if (node.depth > kMaxDepth || node.weight > kMaxWeight) return kUnknown;
  const auto [entry, isNew] = interned_.try_emplace(std::move(node), nodes_.size());
  if (isNew) {
    budget_.spend(4);
    nodes_.push_back(&entry->first);
  }
  return entry->second;
}

std::optional<uint64_t> Values::bits(Value value) const {
  return is(value, Kind::Scalar) ? std::optional(nodes_[value]->bits) : std::nullopt;
}

std::span<const Value> Values::operandsOf(Value value, uint64_t operation) const {
  if (!is(value, Kind::Symbol) || nodes_[value]->bits != operation) return {};
  return nodes_[value]->operands;
}

Value Values::fresh() {
  budget_.spend(1);
  nodes_.push_back(&fresh_);
  return static_cast<Value>(nodes_.size() - 1);
}

Value Values::symbol(uint64_t operation, std::vector<Value> operands) {
  for (const Value operand : operands) {
    if (!is(operand, Kind::Scalar) && !is(operand, Kind::Symbol)) return fresh();
  }
  return make(Kind::Symbol, operation, std::move(operands));
}

Value Values::negation(Value condition) {
  if (const std::optional<uint64_t> known = bits(condition)) return scalar(*known == 0);
  const std::span<const Value> negated = operandsOf(condition, spv::OpLogicalNot);
  return negated.empty() ? symbol(spv::OpLogicalNot, {condition}) : negated[0];
}

Value Values::equality(Value a, Value b) {
  if (bits(a) && bits(b)) return scalar(a == b);
  return symbol(spv::OpIEqual, {std::min(a, b), std::max(a, b)});
}

Value Values::composite(std::vector<Value> elements, Value rest) {
  while (!elements.empty() && elements.back() == rest) elements.pop_back();
  return elements.empty() ? rest : make(Kind::Composite, rest, std::move(elements));
}

Value Values::pointer(uint64_t variable, std::vector<Value> indices) {
  return make(Kind::Pointer, variable, std::move(indices));
}

Value Values::element(Value whole, Value index) {
  if (bits(whole) == 0U) return whole;
  if (is(whole, Kind::Symbol)) return symbol(spv::OpCompositeExtract, {whole, index});
  const std::optional<uint64_t> place = bits(index);
  if (!place || !is(whole, Kind::Composite)) return kUnknown;
  const Node& node = *nodes_[whole];
  return *place < node.operands.size() ? node.operands[*place] : static_cast<Value>(node.bits);
}

Value Values::extract(Value whole, std::span<const Value> indices) {
  budget_.spend(indices.size());
  for (const Value index : indices) whole = element(whole, index);
  return whole;
}

Value Values::insert(Value whole, std::span<const Value> indices, Value part) {
  if (indices.empty()) return part;
  const std::optional<uint64_t> place = bits(indices[0]);
  if (!place || *place >= kMaxWeight || indices.size() > kMaxDepth) return kUnknown;
  std::vector<Value> elements;
  Value rest = bits(whole) == 0U ? whole : kUnknown;
  if (is(whole, Kind::Composite)) {
    elements = nodes_[whole]->operands;
    rest = static_cast<Value>(nodes_[whole]->bits);
  }
  if (*place >= elements.size()) elements.resize(*place + 1, rest);
  budget_.spend(elements.size() / 16);
  elements[*place] = insert(elements[*place], indices.subspan(1), part);
  return composite(std::move(elements), rest);
}

Value Values::join(Value a, Value b) {
  if (a == b) return a;
  if (!is(a, Kind::Composite)) std::swap(a, b);
  if (!is(a, Kind::Composite) || (!is(b, Kind::Composite) && bits(b) != 0U)) return kUnknown;
  std::vector<Value> elements(std::max(nodes_[a]->operands.size(), nodes_[b]->operands.size()));
  budget_.spend(elements.size());
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] = join(element(a, scalar(i)), element(b, scalar(i)));
  }
  const Value beyond = scalar(elements.size());
  return composite(std::move(elements), join(element(a, beyond), element(b, beyond)));
}

}  // namespace underpass::passes::geometry
