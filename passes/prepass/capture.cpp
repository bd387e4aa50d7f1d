#include "passes/prepass/capture.h"

#include <algorithm>
#include <array>

#include "ir/error.h"
#include "ir/limits.h"
#include "ir/types.h"

namespace underpass::passes::prepass {

using namespace ir;

namespace {

// An output with decorations of its own, and how many buffers past its XfbBuffer it goes.
struct Source {
  InterfaceItem item;
  Word bufferOffset = 0;
};

// Each member of each block, if the item is an array of blocks. They fill consecutive buffers.
std::vector<Source> sourcesOf(Module& module, const InterfaceItem& item) {
  Instruction* block = arrayedBlock(item);
  if (!block || !item.location) return {{item}};
  const Word blocks = slotCount(module, item.type) / slotCount(module, block);
  std::vector<InterfaceItem> members(block->size(), item);
  for (Instruction* annotation : block->annotations()) {
    const std::optional<Word> member = annotatedMember(annotation);
    if (!member || *member >= members.size() || !Decoration::matches(annotation)) continue;
    std::vector<Decoration>& decorations = members[*member].decorations;
    if (decorations.size() >= kMaxItemDecorations) unsupported("a member has too many decorations");
    decorations.insert(decorations.begin(), {annotation});
  }
  std::vector<Source> sources;
  Word location = *item.location;
  for (Word element = 0; element < blocks; ++element) {
    for (Word i = 0; i < members.size(); ++i) {
      members[i].type = block->value(i);
      members[i].location = location;
      sources.push_back({members[i], element});
      location += slotCount(module, members[i].type);
    }
  }
  return sources;
}

bool hasPlace(const Source& source) {
  return source.item.decoration(spv::DecorationXfbBuffer) &&
         source.item.decoration(spv::DecorationOffset);
}

}  // namespace

Instruction* arrayedBlock(const InterfaceItem& item) {
  Instruction* type = item.type;
  while (type->is(spv::OpTypeArray)) type = elementType(type);
  const bool isBlock = type->is(spv::OpTypeStruct) && decoration(type, spv::DecorationBlock);
  return type != item.type && isBlock ? type : nullptr;
}

bool isCaptured(const EntryPoint& entry, const InterfaceItem& item) {
  return item.isOutput && entry.mode(spv::ExecutionModeXfb) &&
         std::ranges::any_of(sourcesOf(entry.module(), item), hasPlace);
}

void undecorateCaptures(Module& module, const std::vector<InterfaceItem>& outputs) {
  for (Instruction* annotation : module.section(Section::Decorations)) {
    if (!Decoration::matches(annotation)) continue;
    const Word kind = Decoration{annotation}.kind();
    const bool isOffset =
        kind == spv::DecorationOffset && std::ranges::any_of(outputs, [&](const auto& item) {
          const Instruction* target = annotation->value(0);
          return target == item.variable || (item.member && target == pointeeType(item.variable)) ||
                 target == arrayedBlock(item);
        });
    if (isOffset || kind == spv::DecorationXfbBuffer || kind == spv::DecorationXfbStride ||
        kind == spv::DecorationStream) {
      annotation->erase();
    }
  }
}

std::vector<Capture> capturesOf(const EntryPoint& entry, const Layout& layout) {
  if (!entry.mode(spv::ExecutionModeXfb)) return {};
  const Interface interface(entry);
  std::vector<Source> sources;
  for (const InterfaceItem& item : interface.items()) {
    if (item.isOutput)
      std::ranges::move(sourcesOf(entry.module(), item), std::back_inserter(sources));
    if (sources.size() > kMaxExpansion) unsupported("the shader has too many outputs");
  }
  std::array<Word, kCaptureBuffers> strides{};
  std::vector<Capture> captures;
  for (const Source& source : sources) {
    const InterfaceItem& item = source.item;
    const Word first = item.decoration(spv::DecorationXfbBuffer).value_or(0);
    const Word binding = first + (hasPlace(source) ? source.bufferOffset : 0);
    const Word stream = item.decoration(spv::DecorationStream).value_or(0);
    if (std::max(first, binding) >= kCaptureBuffers || stream >= kVertexStreams) {
      unsupported("transform feedback has only four buffers and streams");
    }
    if (const auto stride = item.decoration(spv::DecorationXfbStride)) strides[binding] = *stride;
    if (!hasPlace(source)) continue;
    uint64_t offset = item.decoration(spv::DecorationOffset).value_or(0);
    for (const Leaf& leaf : leavesOf(entry.module(), item)) {
      if (scalarType(leaf.type)->literal(0) < 32) {
        malformed("a captured output has numbers of fewer than 32 bits");
      }
      if (wordsPerScalar(leaf.type) == 2) offset += offset % 8;
      captures.push_back({.address = offset,
                          .binding = binding,
                          .stream = stream,
                          .source = layout.wordOf({leaf.key, leaf.component}),
                          .size = leaf.words()});
      offset += uint64_t{4} * leaf.words();
    }
  }
  for (Capture& capture : captures) {
    capture.stride = strides[capture.binding];
    if (capture.address + uint64_t{4} * capture.size > capture.stride) {
      malformed("a captured output ends past its buffer's stride");
    }
  }
  return captures;
}

}  // namespace underpass::passes::prepass
