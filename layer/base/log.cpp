#include "layer/base/log.h"

#include <algorithm>
#include <system_error>

#include "common/identity.h"
#include "common/platform/system.h"

namespace underpass::layer {
namespace {

struct LevelInfo {
  const char* name;
  VkDebugUtilsMessageSeverityFlagBitsEXT severity;
};

constexpr LevelInfo kLevels[] = {
    {"error", VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT},
    {"warning", VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT},
    {"info", VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT},
    {"debug", VK_DEBUG_UTILS_MESSAGE_SEVERITY_VERBOSE_BIT_EXT},
};

}  // namespace

Log::Log(LogLevel level, const std::string& file) : level_(level) {
  if (file.empty()) return;
  // Appending lets several instances and processes share the file.
  file_ = std::fopen(file.c_str(), "ae");
  if (file_) return;
  const std::string reason = std::generic_category().message(errno);
  error("cannot open log_file \"" + file + "\": " + reason);
}

Log::~Log() {
  if (file_) std::fclose(file_);
}

void Log::addMessenger(VkDebugUtilsMessengerEXT handle,
                       const VkDebugUtilsMessengerCreateInfoEXT& info) {
  const std::lock_guard lock(mutex_);
  messengers_.emplace(handle, info);
}

void Log::removeMessenger(VkDebugUtilsMessengerEXT handle) {
  const std::lock_guard lock(mutex_);
  messengers_.erase(handle);
}

void Log::write(LogLevel level, const std::string& message) const {
  if (!wants(level)) return;
  // Messages quote names from shaders and settings, which must not steer a terminal.
  std::string text = message;
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');

  const LevelInfo& info = kLevels[static_cast<size_t>(level)];
  std::FILE* out = file_ ? file_ : stderr;
  std::fprintf(out, "underpass: %s: %s\n", info.name, text.c_str());
  std::fflush(out);
  if (!file_) platform::writeToSystemLog(level, text);
  const VkDebugUtilsMessengerCallbackDataEXT data{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
      .pMessageIdName = kProductName,
      .pMessage = text.c_str()};
  constexpr auto kType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;
  // A callback may not call Vulkan, so it cannot come back for this lock.
  const std::lock_guard lock(mutex_);
  for (const auto& [handle, messenger] : messengers_) {
    if ((messenger.messageSeverity & info.severity) && (messenger.messageType & kType)) {
      messenger.pfnUserCallback(info.severity, kType, &data, messenger.pUserData);
    }
  }
}

}  // namespace underpass::layer
