#include "passes/prepass/kernel.h"

#include "passes/edit/insert_code.h"
#include "passes/prepass/capabilities.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

Instruction* addressType(Module& module) { return vectorType(module, uintType(module), 2); }

Instruction* addLaunch(Module& module) {
  Instruction* block =
      module.add(Section::Globals, spv::OpTypeStruct, nullptr, {addressType(module)});
  setName(module, block, "underpass_Launch");
  decorate(module, block, {spv::DecorationBlock});
  module.add(Section::Decorations, spv::OpMemberDecorate, nullptr,
             {block, 0, spv::DecorationOffset, 0});
  return addGlobalVariable(module, "underpass_launch", spv::StorageClassPushConstant, block);
}

Instruction* loadBuiltIn(Builder& b, spv::BuiltIn which) {
  Module& module = b.module();
  return b.load(
      addBuiltIn(module, spv::StorageClassInput, which, vectorType(module, uintType(module), 3)));
}

}  // namespace

Kernel::Kernel(Stage& stage, bool isShared)
    : stage_(stage),
      launch_(addLaunch(module())),
      jobs_(
          module(), [this](Builder& b) { return b.load(b.element(launch_, 0)); }, false),
      written_(module(), nullptr, true, isShared),
      firstWord_(module(), "underpass_job"),
      shader_(stage.entry, addressAt(offsetof(StageJob, assembly.constants)), true) {}

Uint Kernel::job(Builder& b, size_t offset) const {
  return jobs_.loadWord(firstWord_.get(b) + static_cast<Word>(offset / 4));
}

Memory::Base Kernel::addressAt(size_t offset) {
  Instruction* variable = addGlobalVariable(module(), "underpass_address", spv::StorageClassPrivate,
                                            addressType(module()));
  addresses_.emplace_back(offset, variable);
  return [variable](Builder& b) { return b.load(variable); };
}

const Memory& Kernel::memory(size_t offset) {
  return memories_.emplace_back(written_.at(addressAt(offset)));
}

void Kernel::wrap(const Body& body, std::optional<Word> groupSize) {
  Builder b = Builder::inNewFunction(module(), "underpass_kernel", voidType(module()));
  Instruction* group = loadBuiltIn(b, spv::BuiltInWorkgroupId);
  firstWord_.set(Uint(b, b.extract(group, 1)) * (sizeof(StageJob) / 4));
  for (const auto& [offset, variable] : addresses_) {
    b.store(variable, b.vector({job(b, offset).value(), job(b, offset + 4).value()}));
  }
  const Uint number(
      b, b.extract(groupSize ? group : loadBuiltIn(b, spv::BuiltInGlobalInvocationId), 0));
  b.ifThen(number.isBelow(job(b, offsetof(StageJob, count))), [&] {
    shader_.provide(b, spv::BuiltInViewIndex,
                    [&] { return job(b, offsetof(StageJob, viewIndex)).value(); });
    if (groupSize) {
      shader_.provide(b, spv::BuiltInInvocationId,
                      [&] { return b.extract(loadBuiltIn(b, spv::BuiltInLocalInvocationId), 0); });
    }
    body(b, number);
  });
  b.returnValue();
  shader_.dissolve(b.function());
  stage_.entry = EntryPoint::add(module(), spv::ExecutionModelGLCompute, b.function(), "main");
  stage_.entry.setMode(spv::ExecutionModeLocalSize, {groupSize.value_or(kGroupSize), 1, 1});
  dropGraphicsCapabilities(module());
  stage_.note(kStreamsPass, "runs in compute");
}

}  // namespace underpass::passes::prepass
