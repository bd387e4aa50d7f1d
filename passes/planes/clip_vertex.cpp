#include "passes/planes/clip_vertex.h"

#include <strings.h>

#include "ir/print.h"
#include "ir/types.h"
#include "passes/edit/detach.h"

namespace underpass::passes {
namespace {

using namespace ir;

std::string describe(const ClipVertex& vertex) {
  return vertex.location ? "at location " + std::to_string(*vertex.location)
                         : "named \"" + vertex.name + "\"";
}

std::string listOutputs(const Interface& interface) {
  constexpr size_t kMaxLength = 400;
  std::string text;
  for (const InterfaceItem& item : interface.items()) {
    if (!item.isOutput || !item.location || text.size() > kMaxLength) continue;
    text += (text.empty() ? "" : ", ") + std::to_string(*item.location);
    if (!item.name.empty()) text += " \"" + item.name.substr(0, kMaxLength) + "\"";
  }
  return text.empty() ? "it has no output with a location" : "its outputs are " + text;
}

bool overlaps(const InterfaceItem& input, const InterfaceItem& vertex) {
  return !input.isOutput && input.location &&
         *vertex.location - *input.location < input.locationCount &&
         input.component < vertex.component + componentCount(vertex.type);
}

}  // namespace

const InterfaceItem* findClipVertex(const Interface& interface, const ClipVertex& wanted) {
  const InterfaceItem* found = nullptr;
  for (const InterfaceItem& item : interface.items()) {
    if (wanted.isPosition() || !item.isOutput) continue;
    if (wanted.location ? item.location != wanted.location || item.component != 0
                        : item.name != wanted.name) {
      continue;
    }
    if (found) unsupported("the clip vertex is ambiguous: two outputs are " + describe(wanted));
    found = &item;
  }
  if (!found && (wanted.isPosition() || strcasecmp(wanted.name.c_str(), "position") == 0)) {
    found = interface.output(spv::BuiltInPosition);
    if (!found || !found->written) return nullptr;
  }
  if (!found) {
    unsupported("the clip vertex does not exist: the shader has no output " + describe(wanted) +
                "; " + listOutputs(interface));
  }
  if (!found->written) unsupported("the clip vertex " + describe(wanted) + " is never written");
  if (!found->type->is(spv::OpTypeVector) || !isFloat32(scalarType(found->type)) ||
      componentCount(found->type) < 3) {
    unsupported("the clip vertex must be a vec3 or a vec4, and is " + printType(found->type));
  }
  return found;
}

DroppedClipVertex dropClipVertex(const EntryPoint& entry, const ClipVertex& which,
                                 const EntryPoint* fragment) {
  const Interface interface(entry);
  const InterfaceItem* vertex = findClipVertex(interface, which);
  if (!vertex || !vertex->location || vertex->member || vertex->decoration(spv::DecorationOffset)) {
    return {};
  }
  std::vector<InterfaceItem> inputs;
  if (fragment) inputs = Interface(*fragment).items();
  std::erase_if(inputs, [&](const InterfaceItem& input) { return !overlaps(input, *vertex); });
  for (const InterfaceItem& input : inputs) {
    if (input.read || input.member) return {};
  }
  // An input must have an output, even if it is never read.
  if (fragment) detach(fragment->module(), inputs);
  detach(entry.module(), {*vertex});
  return {.output = true, .input = !inputs.empty()};
}

}  // namespace underpass::passes
