#include "layer/debug/dump/recipes.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "common/dump/schema.h"
#include "layer/core/graphics_state.h"
#include "layer/core/kept_objects.h"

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

// Turns a create info into JSON, by the schema. It must come from the copier, or have no pointer
// that Vulkan ignores.
class Writer {
 public:
  explicit Writer(const Device& device) : device_(device) {}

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
      if (type) entry["struct"] = type->name;
      chain.push_back(std::move(entry));
    }
    return chain;
  }

  json writeMembers(const Struct& type, const void* source) {
    const auto* bytes = static_cast<const std::byte*>(source);
    json result = json::object();
    if (type.hasChain()) result["sType"] = type.structureType;
    for (const Member& member : type.members()) {
      json value =
          writeMember(member, bytes + member.offset, recipe::elementCount(type, member, bytes));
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

  json writeObject(const Member& member, uint64_t handle) {
    if (handle == 0) return nullptr;
    const auto object = device_.objects.find(static_cast<VkObjectType>(member.type), handle);
    const auto* kept = dynamic_cast<const KeptObject*>(object.get());
    for (const recipe::ObjectKind& kind : recipe::objectKinds()) {
      if (kept && findType(kept->info, kind.structureType) == kept->info) {
        return write(recipe::structNamed(kind.createInfo), kept->info);
      }
    }
    return recipe::kUnknownObject;
  }

  const Device& device_;
};

// A replay has no base pipeline, and is there to compile.
template <class Info>
json writePipeline(const Device& device, const char* name, Info& copy) {
  constexpr VkFlags kNotReplayed = VK_PIPELINE_CREATE_DERIVATIVE_BIT |
                                   VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                                   VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
  copy.flags &= ~kNotReplayed;
  if (auto* wider = find<VkPipelineCreateFlags2CreateInfo>(static_cast<void*>(&copy))) {
    wider->flags &= ~VkFlags64{kNotReplayed};
  }
  return Writer(device).write(recipe::structNamed(name), &copy);
}

// The recipe names the structs that it lacks.
struct MarkingCopier : Copier {
  explicit MarkingCopier(const Device& device) : Copier(device.log) { marksUnknown = true; }
};

}  // namespace

json recipeOf(const Device& device, const VkDeviceCreateInfo& info) {
  std::vector<std::string> extensions(info.ppEnabledExtensionNames,
                                      info.ppEnabledExtensionNames + info.enabledExtensionCount);
  std::ranges::sort(extensions);
  return {
      {"api_version", std::max(device.instance.apiVersion, device.offer.driver().usableVersion)},
      {"extensions", extensions},
      {"device", Writer(device).write(recipe::structNamed("VkDeviceCreateInfo"), &info)}};
}

json recipeOf(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  MarkingCopier copier(device);
  return writePipeline(device, "VkGraphicsPipelineCreateInfo", copyPipeline(copier, device, info));
}

json recipeOf(const Device& device, const VkComputePipelineCreateInfo& info) {
  MarkingCopier copier(device);
  return writePipeline(device, "VkComputePipelineCreateInfo", copier.copyDeep(info));
}

json recipeOf(const Device& device, std::span<const VkShaderCreateInfoEXT> infos) {
  MarkingCopier copier(device);
  json shaders = json::array();
  for (const VkShaderCreateInfoEXT& info : infos) {
    shaders.push_back(
        Writer(device).write(recipe::structNamed("VkShaderCreateInfoEXT"), &copier.copyDeep(info)));
  }
  return shaders;
}

}  // namespace underpass::layer
