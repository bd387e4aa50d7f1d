#pragma once

#include <deque>
#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "common/dump/schema.h"

namespace underpass::tools::replay {

// Fails with the place in the recipe, such as "pipeline.pStages[0].pName".
[[noreturn]] void damaged(const std::string& place, const std::string& problem);

const nlohmann::json& memberOf(const nlohmann::json& object, const char* name,
                               std::string_view place);
uint64_t readUnsigned(const nlohmann::json& value, size_t size, const std::string& place);

// Builds Vulkan structs from a recipe, by the schema. They live as long as the reader, and may be
// written. Every array is as long as its count says, or is null where Vulkan can allow that.
class RecipeReader {
 public:
  // Creates an object from its create info, and gives its handle.
  using Create = std::function<uint64_t(VkStructureType, const void* info)>;

  explicit RecipeReader(Create create = {}) : create_(std::move(create)) {}

  template <class Info>
  Info& read(const char* typeName, const nlohmann::json& value, const std::string& place) {
    return *reinterpret_cast<Info*>(readNew(recipe::structNamed(typeName), value, place));
  }

 private:
  using Json = nlohmann::json;
  using Place = std::string;

  std::byte* allocate(size_t size);
  std::byte* readNew(const recipe::Struct& type, const Json& value, const Place& place);
  void readStruct(const recipe::Struct& type, const Json& value, std::byte* target,
                  const Place& place);
  void readMembers(const recipe::Struct& type, const Json& value, std::byte* target,
                   const Place& place);
  void readChain(const recipe::Struct& extended, const Json& chain, VkBaseOutStructure* last,
                 const Place& place);
  const std::byte* readPointee(const recipe::Member& member, const Json& value, uint64_t count,
                               const Place& place);
  void readElements(const recipe::Member& member, const Json& array, std::byte* target,
                    const Place& place);
  void readElement(const recipe::Member& member, const Json& value, std::byte* target,
                   const Place& place);
  uint64_t readObject(const recipe::Member& member, const Json& value, const Place& place);

  Create create_;
  std::deque<std::vector<std::byte>> storage_;
  std::map<std::string, uint64_t> objects_;  // By their text: equal ones are created once.
};

}  // namespace underpass::tools::replay
