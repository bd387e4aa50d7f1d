#pragma once

#include "ir/error.h"
#include "ir/module.h"

namespace underpass::passes {

// Lets the module turn two words into a pointer.
inline void useDeviceAddresses(ir::Module& module) {
  module.addCapability(spv::CapabilityPhysicalStorageBufferAddresses);
  if (module.header().version < ir::spirvVersion(1, 5)) {
    module.addExtension("SPV_KHR_physical_storage_buffer");
  }
  const ir::Instruction* model = module.section(ir::Section::MemoryModel).front();
  if (!model) ir::malformed("there is no OpMemoryModel");
  model->operand(0).set(spv::AddressingModelPhysicalStorageBuffer64);
}

}  // namespace underpass::passes
