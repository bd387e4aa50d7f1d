// The attributes are fetched into the record, and the outputs then take their place.

#include "passes/prepass/stage_kernels.h"

namespace underpass::passes::prepass {

using namespace ir;

std::vector<FetchedAttribute> convertVertexStage(Stage& stage, const Layout& outputs,
                                                 Program& program) {
  Module& module = *stage.module;
  Layout inputs;
  inputs.add({kHeaderKey});
  std::map<Word, Word> wordsByKey;
  const Interface interface(stage.entry);
  for (const InterfaceItem& item : interface.items()) {
    if (item.isOutput || !item.read) continue;
    if (item.builtIn == spv::BuiltInBaseInstance) inputs.add({kBaseInstanceKey});
    if (item.builtIn && placeOf(module, item)) malformed("a vertex shader reads a vertex output");
    for (const Leaf& leaf : leavesOf(module, item)) {
      for (Word word = leaf.component; word < leaf.component + leaf.words(); ++word) {
        inputs.add({leaf.key + word / 4});
        Word& words = wordsByKey[leaf.key + word / 4];
        words = std::max(words, word % 4 + 1);
      }
    }
  }
  const Word slots = std::max(inputs.size(), outputs.size());
  program.headerSlots = inputs.slotOf(kFirstLocationKey);
  program.slots[kAssembled] = slots;

  Kernel kernel(stage);
  const UintVariable record(module, "underpass_record");
  kernel.redirect(false, [&](Builder& b, const Place& place, std::optional<Uint>) {
    return Cursor::at(record.get(b), inputs, place);
  });
  kernel.wrap(kVertexGrid, [&](Builder& b, Uint number) {
    const Uint own = kernel.stream(b, kAssembled, offsetof(Stream, firstSlot)) + number * slots;
    Instruction* header = kernel.heap().loadSlot(own);
    // A restart index has a record too.
    b.ifThen(Uint(b, b.extract(header, 2)).isNot(kNone), [&] {
      record.set(own);
      Word word = 0;
      for (const spv::BuiltIn builtIn : {spv::BuiltInVertexIndex, spv::BuiltInInstanceIndex,
                                         spv::BuiltInDrawIndex, spv::BuiltInBaseVertex}) {
        kernel.provide(b, builtIn, [&] { return b.extract(header, word); });
        ++word;
      }
      kernel.provide(b, spv::BuiltInBaseInstance,
                     [&] { return kernel.heap().loadWord((own + 1) * 4).value(); });
      kernel.runShader(b);
      kernel.storeOutputs(own, outputs);
    });
  });

  std::vector<FetchedAttribute> attributes;
  attributes.reserve(wordsByKey.size());
  for (const auto& [key, words] : wordsByKey) {
    attributes.push_back({key - kFirstLocationKey, words});
  }
  return attributes;
}

}  // namespace underpass::passes::prepass
