#include "layer/recipe/recipes.h"

#include <underpass/clip_planes.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "layer/recipe/ignored_state.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer {
namespace {

using nlohmann::json;
using recipe::Kind;
using recipe::load;
using recipe::Member;
using recipe::Shape;
using recipe::Struct;

std::string hexadecimal(std::span<const std::byte> bytes) {
  constexpr char kDigits[] = "0123456789abcdef";
  std::string text;
  for (const std::byte byte : bytes) {
    text += kDigits[std::to_integer<int>(byte) / 16];
    text += kDigits[std::to_integer<int>(byte) % 16];
  }
  return text;
}

json numberOf(float value) {
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

bool isPrivateToLayers(VkStructureType type) {
  return type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ||
         type == VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS;
}

// Turns a create info into JSON, by the schema.
class Writer {
 public:
  explicit Writer(const Recipes& recipes, IgnoredState ignored = {})
      : recipes_(recipes), ignored_(std::move(ignored)) {}

  json write(const Struct& type, const void* source) {
    json result = writeMembers(type, source);
    if (!type.hasChain()) return result;
    json chain = writeChain(type, static_cast<const VkBaseInStructure*>(source)->pNext);
    if (!chain.empty()) result["pNext"] = std::move(chain);
    return result;
  }

 private:
  json writeChain(const Struct& extended, const VkBaseInStructure* node) {
    json chain = json::array();
    for (; node; node = node->pNext) {
      const Struct* type = extended.findExtension(node->sType);
      if (isPrivateToLayers(node->sType) || (type && type->use == recipe::Use::Dropped)) continue;
      json entry = type && type->use == recipe::Use::Recorded
                       ? writeMembers(*type, node)
                       : json{{"sType", node->sType}, {"left_out", true}};
      if (entry.is_null()) continue;
      if (type) entry["struct"] = type->name;
      chain.push_back(std::move(entry));
    }
    return chain;
  }

  // Null if the whole struct is ignored.
  json writeMembers(const Struct& type, const void* source) {
    const auto* bytes = static_cast<const std::byte*>(source);
    std::vector<std::byte> copy(bytes, bytes + type.size);
    if (!ignored_.clear(type, copy.data())) return nullptr;
    json result = json::object();
    if (type.hasChain()) result["sType"] = type.structureType;
    for (const Member& member : type.members()) {
      json value = writeMember(member, copy.data() + member.offset,
                               recipe::elementCount(type, member, copy.data()));
      if (!type.holdsFeatures || value != false) result[member.name] = std::move(value);
    }
    return result;
  }

  json writeMember(const Member& member, const std::byte* source, uint64_t count) {
    if (member.shape != Shape::Value && member.shape != Shape::FixedArray) {
      source = load<const std::byte*>(source);
      if (count == 0 || !source) return nullptr;
    }
    if (member.kind == Kind::Bytes) return hexadecimal({source, static_cast<size_t>(count)});
    if (member.shape == Shape::Value || member.shape == Shape::Pointer) {
      return writeElement(member, source);
    }
    json elements = json::array();
    for (uint64_t i = 0; i < count; ++i) {
      elements.push_back(writeElement(member, source + i * member.size));
    }
    return elements;
  }

  json writeElement(const Member& member, const std::byte* source) {
    switch (member.kind) {
      case Kind::Signed: return load<int32_t>(source);
      case Kind::Float: return numberOf(load<float>(source));
      case Kind::Bool: return load<VkBool32>(source) != VK_FALSE;
      case Kind::Text: return reinterpret_cast<const char*>(source);
      case Kind::Struct: return write(recipe::structOf(member), source);
      case Kind::Handle: return writeObject(member, load<uint64_t>(source));
      default: return recipe::loadUnsigned(source, member.size);
    }
  }

  json writeObject(const Member& member, uint64_t handle) const {
    if (handle == 0) return nullptr;
    const auto record = recipes_.findObject(static_cast<VkObjectType>(member.type), handle);
    return record ? *record : json(recipe::kUnknownObject);
  }

  const Recipes& recipes_;
  IgnoredState ignored_;
};

// Both versions of a render pass give these members the same names.
Attachments attachmentsOf(const json* renderPass, uint32_t index) {
  if (!renderPass || index >= renderPass->at("pSubpasses").size()) return {};
  const json& subpass = renderPass->at("pSubpasses").at(index);
  auto isUsed = [](const json& reference) {
    return !reference.is_null() && reference.at("attachment") != VK_ATTACHMENT_UNUSED;
  };
  const json& colors = subpass.at("pColorAttachments");
  return {static_cast<uint32_t>(colors.size()), std::any_of(colors.begin(), colors.end(), isUsed),
          isUsed(subpass.at("pDepthStencilAttachment"))};
}

// Past the last table for a type that is not recorded.
size_t tableOf(VkObjectType type) {
  const std::span kinds = recipe::objectKinds();
  return static_cast<size_t>(std::ranges::find(kinds, type, &recipe::ObjectKind::type) -
                             kinds.begin());
}

}  // namespace

void Recipes::noteDevice(const VkDeviceCreateInfo& info, uint32_t apiVersion) {
  std::vector<std::string> extensions(info.ppEnabledExtensionNames,
                                      info.ppEnabledExtensionNames + info.enabledExtensionCount);
  std::ranges::sort(extensions);
  device_ = std::make_shared<json>(
      json{{"api_version", apiVersion},
           {"extensions", extensions},
           {"device", Writer(*this).write(recipe::structNamed("VkDeviceCreateInfo"), &info)}});
  const auto* blending = findInChain<VkPhysicalDeviceBlendOperationAdvancedFeaturesEXT>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BLEND_OPERATION_ADVANCED_FEATURES_EXT);
  hasAdvancedBlending_ = blending && blending->advancedBlendCoherentOperations;
}

void Recipes::noteObject(uint64_t handle, const void* info) noexcept {
  const VkStructureType structureType = static_cast<const VkBaseInStructure*>(info)->sType;
  for (const recipe::ObjectKind& kind : recipe::objectKinds()) {
    if (kind.structureType != structureType) continue;
    try {
      json record = Writer(*this).write(recipe::structNamed(kind.createInfo), info);
      objects_.at(tableOf(kind.type)).add(handle, std::make_shared<json>(std::move(record)));
    } catch (const std::exception&) {
      return;  // The application has its object, and recipes will call it unknown.
    }
  }
}

void Recipes::forgetObject(VkObjectType type, uint64_t handle) {
  objects_.at(tableOf(type)).remove(handle);
}

std::shared_ptr<const json> Recipes::findObject(VkObjectType type, uint64_t handle) const {
  const size_t table = tableOf(type);
  return table < objects_.size() ? objects_[table].find(handle) : nullptr;
}

IgnoredState Recipes::ignoredStateOf(const VkGraphicsPipelineCreateInfo& info) const {
  const auto pass = findObject(VK_OBJECT_TYPE_RENDER_PASS, recipe::handleBits(info.renderPass));
  return {info, attachmentsOf(pass.get(), info.subpass), hasAdvancedBlending_};
}

json Recipes::recipeOf(const VkGraphicsPipelineCreateInfo& info) const {
  Writer writer(*this, ignoredStateOf(info));
  return recipeWith(writer.write(recipe::structNamed("VkGraphicsPipelineCreateInfo"), &info));
}

json Recipes::recipeOf(const VkComputePipelineCreateInfo& info) const {
  return recipeWith(Writer(*this).write(recipe::structNamed("VkComputePipelineCreateInfo"), &info));
}

json Recipes::recipeOf(std::span<const VkShaderCreateInfoEXT> infos) const {
  json shaders = json::array();
  for (const VkShaderCreateInfoEXT& info : infos) {
    shaders.push_back(Writer(*this).write(recipe::structNamed("VkShaderCreateInfoEXT"), &info));
  }
  return recipeWith(std::move(shaders));
}

json Recipes::recipeWith(json pipeline) const {
  json result = device_ ? *device_ : json::object();
  result["pipeline"] = std::move(pipeline);
  return result;
}

}  // namespace underpass::layer
