#include "tests/support/test_driver/lax_access.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/error.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/types.h"

namespace underpass::test::driver {
namespace {

using namespace ir;

constexpr VkDeviceSize kExtraBytes = 1024;

// `count` is unsigned, and has as many components as the operand.
void keepBelow(Builder& b, Operand& operand, Instruction* count) {
  Instruction* given = operand.value();
  if (scalarType(given->type())->literal(0) != 32) return;
  Instruction* last = b.apply(
      spv::OpISub, count,
      splatConstant(b.module(), uintConstant(b.module(), 1), componentCount(count->type())));
  operand.set(b.bitcast(given->type(), b.glsl(GLSLstd450UMin, count->type(),
                                              {b.bitcast(count->type(), given), last})));
}

bool clampChain(Module& module, Instruction* chain) {
  Instruction* base = chain->value(0);
  if (!base->is(spv::OpVariable) || (storageClass(base) != spv::StorageClassStorageBuffer &&
                                     storageClass(base) != spv::StorageClassUniform)) {
    return false;
  }
  const size_t first = pointeeType(base)->is(spv::OpTypeStruct) ? 1 : 2;
  if (chain->size() < first + 2) return false;
  const Instruction* block = first == 1 ? pointeeType(base) : pointeeType(base)->value(0);
  const Word member = indexValue(chain->value(first)).value_or(0);
  const Instruction* array = block->value(member);
  // A part of a larger element may be in range.
  if (!array->is(spv::OpTypeRuntimeArray) || isComposite(array->value(0))) return false;
  Builder b = Builder::before(module, chain);
  if (first == 2) base = b.access(base, {chain->value(1)});
  keepBelow(b, chain->operand(first + 1),
            b.emit(spv::OpArrayLength, uintType(module), {base, member}));
  return true;
}

bool clampTexel(Module& module, const Laxness& lax, Instruction* access) {
  Instruction* image = access->value(0);
  const Instruction* type = isPointer(image) ? pointeeType(image) : image->type();
  const Word dimension = type->literal(1);
  const bool isBuffer = dimension == spv::DimBuffer;
  if (dimension == spv::DimCube || dimension > spv::DimBuffer ||
      !(isBuffer ? lax.buffers : lax.levels)) {
    return false;
  }
  Builder b = Builder::before(module, access);
  module.addCapability(spv::CapabilityImageQuery);
  if (isPointer(image)) image = b.load(image);
  Instruction* word = uintType(module);
  const Word axes = (dimension == spv::Dim3D   ? 3
                     : dimension == spv::Dim2D ? 2
                                               : 1) +
                    type->literal(3);
  Args query{image};
  if (access->is(spv::OpImageFetch) && !isBuffer && type->literal(4) == 0) {
    const bool hasLevel = access->size() > 3 && (access->literal(2) & spv::ImageOperandsLodMask);
    if (hasLevel) keepBelow(b, access->operand(3), b.emit(spv::OpImageQueryLevels, word, {image}));
    query.emplace_back(hasLevel ? access->value(3) : uintConstant(module, 0));
    // An offset may bring a coordinate back.
    if (hasLevel && access->size() > 4) return true;
  }
  if ((isBuffer || lax.texels) && componentCount(access->value(1)->type()) == axes) {
    keepBelow(b, access->operand(1),
              b.emit(query.size() > 1 ? spv::OpImageQuerySizeLod : spv::OpImageQuerySize,
                     vectorType(module, word, axes), query));
  }
  return true;
}

}  // namespace

Laxness laxnessOf(const Played& played, const VkDeviceCreateInfo& info) {
  if (!played.plays(kLaxAccess)) return {};
  auto enables = [all = enabledFeatures(info)](std::string_view name) {
    return std::ranges::count(all, name, &EnabledFeature::name) > 0;
  };
  // No other device may leave a range.
  if (!enables("robustBufferAccess")) return {};
  const bool images = played.lacks("robustImageAccess2");
  return {played.lacks("robustBufferAccess2"), images, images && !enables("robustImageAccess")};
}

void clampAccesses(const Laxness& lax, std::vector<uint32_t>& code) {
  if (!lax.buffers && !lax.levels) return;
  const std::unique_ptr<Module> module = spirv::readOrFail(code);
  bool changed = false;
  for (const Function* function : module->functions()) {
    for (Instruction* it : function->instructions()) {
      if (it->is(spv::OpAccessChain) && lax.buffers) changed |= clampChain(*module, it);
      if (it->is(spv::OpImageFetch) || it->is(spv::OpImageRead) || it->is(spv::OpImageWrite) ||
          it->is(spv::OpImageTexelPointer)) {
        changed |= clampTexel(*module, lax, it);
      }
    }
  }
  if (changed) code = spirv::write(*module);
}

void Widened::widen(VkDescriptorBufferInfo& info) const {
  if (info.buffer == VK_NULL_HANDLE || info.range == VK_WHOLE_SIZE) return;
  const std::lock_guard lock(device_.mutex);
  const VkDeviceSize most =
      std::min<VkDeviceSize>(device_.bufferSizes.at(info.buffer) - info.offset,
                             device_.limits.at("maxUniformBufferRange"));
  info.range = std::max(info.range, std::min(info.range + kExtraBytes, most));
}

const VkWriteDescriptorSet* Widened::of(uint32_t count, const VkWriteDescriptorSet* writes) {
  if (!device_.lax.buffers) return writes;
  writes_.assign(writes, writes + count);
  for (VkWriteDescriptorSet& it : writes_) {
    if (it.descriptorType != VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) continue;
    auto& own = buffers_.emplace_back(it.pBufferInfo, it.pBufferInfo + it.descriptorCount);
    for (VkDescriptorBufferInfo& info : own) widen(info);
    it.pBufferInfo = own.data();
  }
  return writes_.data();
}

const void* Widened::of(VkDescriptorUpdateTemplate handle, const void* data) {
  if (!device_.lax.buffers) return data;
  std::unique_lock lock(device_.mutex);
  const std::vector entries = device_.templates[handle];
  lock.unlock();
  for (const VkDescriptorUpdateTemplateEntry& it : entries) {
    const bool isInline = it.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    const bool isHandle = it.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
                          it.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    const size_t bytes = isInline   ? 1
                         : isHandle ? sizeof(uint64_t)
                                    : sizeof(VkDescriptorBufferInfo);
    for (size_t i = 0; i < it.descriptorCount; ++i) {
      const size_t at = it.offset + i * (isInline ? 1 : it.stride);
      data_.resize(std::max(data_.size(), at + bytes));
      VkDescriptorBufferInfo info{};
      std::memcpy(&info, static_cast<const std::byte*>(data) + at, bytes);
      if (it.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) widen(info);
      std::memcpy(&data_[at], &info, bytes);
    }
  }
  return data_.data();
}

}  // namespace underpass::test::driver
