#include "layer/services/shader_objects/shader_binary.h"

#include <cstring>

#include "layer/services/pipelines/shader_module.h"

// The id, a hash of the rest, and four arrays that each follow their size in bytes.
namespace underpass::layer {
namespace {

template <class T>
void append(std::string& bytes, const T* elements, size_t count) {
  const uint64_t size = count * sizeof(T);
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
  if (count > 0) bytes.append(reinterpret_cast<const char*>(elements), count * sizeof(T));
}

template <class Array>
bool take(std::string_view& bytes, Array& array) {
  uint64_t size = 0;
  if (bytes.size() < sizeof size) return false;
  std::memcpy(&size, bytes.data(), sizeof size);
  bytes.remove_prefix(sizeof size);
  if (size > bytes.size() || size % sizeof array[0] != 0) return false;
  array.resize(size / sizeof array[0]);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(array.data()), size));
  return true;
}

// Entries have a size_t, so a binary is for one word size.
std::string header(std::string_view rest) {
  return kShaderBinaryId + std::to_string(sizeof(size_t)) + hashOf(rest);
}

}  // namespace

std::string ShaderBinary::write(std::span<const uint32_t> code,
                                const VkPipelineShaderStageCreateInfo& stage) {
  const VkSpecializationInfo constants =
      stage.pSpecializationInfo ? *stage.pSpecializationInfo : VkSpecializationInfo{};
  std::string bytes;
  append(bytes, code.data(), code.size());
  append(bytes, stage.pName, std::strlen(stage.pName));
  append(bytes, constants.pMapEntries, constants.mapEntryCount);
  append(bytes, static_cast<const char*>(constants.pData), constants.dataSize);
  return header(bytes) + bytes;
}

std::optional<ShaderBinary> ShaderBinary::read(std::string_view bytes) {
  const std::string_view given = bytes.substr(0, header("").size());
  bytes.remove_prefix(given.size());
  ShaderBinary binary;
  const bool isWhole = given == header(bytes) && take(bytes, binary.code) &&
                       take(bytes, binary.entryPoint) && take(bytes, binary.constants) &&
                       take(bytes, binary.constantData);
  return isWhole ? std::optional(std::move(binary)) : std::nullopt;
}

}  // namespace underpass::layer
