#include "tools/replay/recipe_reader.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "tools/replay/check_indices.h"
#include "tools/replay/messages.h"

namespace underpass::tools::replay {
namespace {

using nlohmann::json;
using recipe::Kind;
using recipe::Member;
using recipe::Shape;
using recipe::Struct;

template <class T>
void store(std::byte* target, T value) {
  std::memcpy(target, static_cast<const void*>(&value), sizeof(T));
}

std::string elementOf(const std::string& place, size_t index) {
  return place + "[" + std::to_string(index) + "]";
}

int32_t readSigned(const json& value, const std::string& place) {
  // As a double, no integer wraps around.
  if (!value.is_number_integer() || value.get<double>() < INT32_MIN ||
      value.get<double>() > INT32_MAX) {
    damaged(place, "is not an integer of 32 bits");
  }
  return value.get<int32_t>();
}

float readFloat(const json& value, const std::string& place) {
  using Limits = std::numeric_limits<float>;
  if (value == "nan") return Limits::quiet_NaN();
  if (value == "inf") return Limits::infinity();
  if (value == "-inf") return -Limits::infinity();
  if (!value.is_number() || std::abs(value.get<double>()) > Limits::max()) {
    damaged(place, "is not a float");
  }
  return value.get<float>();
}

const std::string& readText(const json& value, const std::string& place) {
  if (!value.is_string()) damaged(place, "is not a string");
  return value.get_ref<const std::string&>();
}

// The last value stands for "none" in the schema.
VkStructureType structureTypeOf(const json& value, const std::string& place) {
  const uint64_t type = readUnsigned(memberOf(value, "sType", place), 4, place + ".sType");
  if (type >= recipe::kNoStructureType) damaged(place + ".sType", "is not a structure type");
  return static_cast<VkStructureType>(type);
}

void requireLength(const json& value, uint64_t count, const std::string& place) {
  if (!value.is_array()) damaged(place, "is not an array");
  if (value.size() != count) {
    damaged(place, "has " + std::to_string(value.size()) + " elements, and should have " +
                       std::to_string(count));
  }
}

// Each pipeline of a dump would repeat it.
void warnOnce(const std::string& text) {
  static std::set<std::string> said;
  if (said.insert(text).second) warn(printableName(text));
}

void warnOfLeftOut(const json& entry, VkStructureType type, const Struct& extended) {
  const auto name = entry.find("struct");
  warnOnce((name != entry.end() && name->is_string() ? name->get<std::string>() : "a struct") +
           " (sType " + std::to_string(type) + ") is left out of " + extended.name + ": " +
           (entry.contains("left_out") ? "the layer could not record it"
                                       : "this build does not know it there"));
}

void warnOfUnknownMembers(const Struct& type, const json& value) {
  for (auto item = value.begin(); item != value.end(); ++item) {
    const std::string& key = item.key();
    if (key == "sType" || key == "pNext" || key == "struct") continue;
    if (std::ranges::none_of(type.members(), [&](const Member& one) { return key == one.name; })) {
      warnOnce(type.name + ("::" + key) + " is left out: this build does not know it");
    }
  }
}

}  // namespace

void damaged(const std::string& place, const std::string& problem) {
  throw Failure("the recipe is damaged: " + place + " " + problem);
}

const json& memberOf(const json& object, const char* name, std::string_view place) {
  if (!object.is_object()) damaged(std::string(place), "is not an object");
  const auto found = object.find(name);
  if (found == object.end()) damaged(std::string(place), std::string("lacks ") + name);
  return *found;
}

uint64_t readUnsigned(const json& value, size_t size, const std::string& place) {
  if (!value.is_number_unsigned() || (size < 8 && value.get<uint64_t>() >> (size * 8))) {
    damaged(place, "is not an unsigned integer of " + std::to_string(size * 8) + " bits");
  }
  return value.get<uint64_t>();
}

std::byte* RecipeReader::allocate(size_t size) { return storage_.emplace_back(size).data(); }

std::byte* RecipeReader::readNew(const Struct& type, const Json& value, const Place& place) {
  std::byte* target = allocate(type.size);
  readStruct(type, value, target, place);
  return target;
}

void RecipeReader::readStruct(const Struct& type, const Json& value, std::byte* target,
                              const Place& place) {
  if (type.hasChain() && structureTypeOf(value, place) != type.structureType) {
    damaged(place, std::string("is not a ") + type.name);
  }
  readMembers(type, value, target, place);
  if (type.hasChain() && value.contains("pNext")) {
    readChain(type, value["pNext"], reinterpret_cast<VkBaseOutStructure*>(target),
              place + ".pNext");
  }
}

void RecipeReader::readMembers(const Struct& type, const Json& value, std::byte* target,
                               const Place& place) {
  if (!value.is_object()) damaged(place, "is not an object");
  warnOfUnknownMembers(type, value);
  if (type.hasChain()) store(target, type.structureType);
  // A count may stand after its array.
  for (const bool pointers : {false, true}) {
    for (const Member& member : type.members()) {
      const bool isPointer = member.shape != Shape::Value && member.shape != Shape::FixedArray;
      if (isPointer != pointers || (type.holdsFeatures && !value.contains(member.name))) continue;
      const Json& source = memberOf(value, member.name, place);
      const Place here = place + "." + member.name;
      const uint64_t count = recipe::elementCount(type, member, target);
      if (isPointer) {
        store(target + member.offset, readPointee(member, source, count, here));
      } else if (member.shape == Shape::FixedArray) {
        requireLength(source, count, here);
        readElements(member, source, target + member.offset, here);
      } else {
        readElement(member, source, target + member.offset, here);
      }
    }
  }
}

void RecipeReader::readChain(const Struct& extended, const Json& chain, VkBaseOutStructure* last,
                             const Place& place) {
  if (!chain.is_array()) damaged(place, "is not an array");
  for (size_t i = 0; i < chain.size(); ++i) {
    const Place here = elementOf(place, i);
    const VkStructureType structureType = structureTypeOf(chain[i], here);
    const Struct* type = extended.findExtension(structureType);
    if (!type || type->use != recipe::Use::Recorded || chain[i].contains("left_out")) {
      warnOfLeftOut(chain[i], structureType, extended);
      continue;
    }
    std::byte* node = allocate(type->size);
    readMembers(*type, chain[i], node, here);
    last = last->pNext = reinterpret_cast<VkBaseOutStructure*>(node);
  }
}

const std::byte* RecipeReader::readPointee(const Member& member, const Json& value, uint64_t count,
                                           const Place& place) {
  if (value.is_null()) {
    if (count > 0 && !member.mayBeNull) damaged(place, "is null");
    return nullptr;
  }
  if (member.kind == Kind::Text) {
    const std::string& text = readText(value, place);
    return static_cast<std::byte*>(
        std::memcpy(allocate(text.size() + 1), text.c_str(), text.size() + 1));
  }
  if (member.kind == Kind::Bytes) {
    const std::string& text = readText(value, place);
    if (text.size() % 2 != 0 || text.size() / 2 != count ||
        text.find_first_not_of("0123456789abcdef") != std::string::npos) {
      damaged(place, "is not " + std::to_string(count) + " bytes in hexadecimal");
    }
    std::byte* bytes = allocate(text.size() / 2);
    for (size_t i = 0; i < count; ++i) {
      std::from_chars(&text[2 * i], &text[2 * i + 2], reinterpret_cast<uint8_t&>(bytes[i]), 16);
    }
    return bytes;
  }
  if (member.shape == Shape::Pointer) {
    std::byte* element = allocate(member.size);
    readElement(member, value, element, place);
    return element;
  }
  requireLength(value, count, place);
  std::byte* elements = allocate(value.size() * member.size);
  readElements(member, value, elements, place);
  return elements;
}

void RecipeReader::readElements(const Member& member, const Json& array, std::byte* target,
                                const Place& place) {
  for (size_t i = 0; i < array.size(); ++i) {
    readElement(member, array[i], target + i * member.size, elementOf(place, i));
  }
}

void RecipeReader::readElement(const Member& member, const Json& value, std::byte* target,
                               const Place& place) {
  switch (member.kind) {
    case Kind::Signed: return store(target, readSigned(value, place));
    case Kind::Float: return store(target, readFloat(value, place));
    case Kind::Bool:
      if (!value.is_boolean()) damaged(place, "is not true or false");
      return store<VkBool32>(target, value.get<bool>());
    case Kind::Struct: return readStruct(recipe::structOf(member), value, target, place);
    case Kind::Handle: return store(target, readObject(member, value, place));
    default:
      return recipe::storeUnsigned(target, member.size, readUnsigned(value, member.size, place));
  }
}

uint64_t RecipeReader::readObject(const Member& member, const Json& value, const Place& place) {
  if (value.is_null()) {
    if (!member.mayLackObject) damaged(place, "is null");
    return 0;
  }
  if (value == recipe::kUnknownObject) {
    throw Failure(member.type == VK_OBJECT_TYPE_PIPELINE
                      ? "it links pipeline libraries; replay those, which are dumped on their own"
                      : "the layer could not record " + place);
  }
  const VkStructureType structureType = structureTypeOf(value, place);
  for (const recipe::ObjectKind& kind : recipe::objectKinds()) {
    if (kind.type != member.type || kind.structureType != structureType || !create_) continue;
    const std::string text = value.dump();
    if (const auto found = objects_.find(text); found != objects_.end()) return found->second;
    const std::byte* info = readNew(recipe::structNamed(kind.createInfo), value, place);
    checkObjectIndices(info, place);
    return objects_[text] = create_(structureType, info);
  }
  damaged(place, "is the wrong kind of object");
}

}  // namespace underpass::tools::replay
