#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdio>
#include <mutex>
#include <set>
#include <string>

namespace underpass::layer {

enum class LogLevel { Error, Warning, Info, Debug };

// One for each instance. Safe to use from any thread.
class Log {
 public:
  // Without `file`, or if it cannot be opened, lines go to standard error.
  Log(LogLevel level, const std::string& file);
  Log(const Log&) = delete;
  ~Log();

  // From now on messages also go to the application's debug messengers.
  void attach(VkInstance instance, PFN_vkSubmitDebugUtilsMessageEXT submit);

  bool wants(LogLevel level) const { return level <= level_; }
  void write(LogLevel level, const std::string& message) const;
  void error(const std::string& message) const { write(LogLevel::Error, message); }
  void warning(const std::string& message) const { write(LogLevel::Warning, message); }
  void info(const std::string& message) const { write(LogLevel::Info, message); }

 private:
  LogLevel level_;
  std::FILE* file_ = nullptr;
  VkInstance instance_ = VK_NULL_HANDLE;
  PFN_vkSubmitDebugUtilsMessageEXT submit_ = nullptr;
};

// Tells the first time that something comes up from the later ones.
class FirstTime {
 public:
  bool operator()(const std::string& topic) {
    const std::lock_guard lock(mutex_);
    return seen_.insert(topic).second;
  }

 private:
  std::mutex mutex_;
  std::set<std::string> seen_;
};

}  // namespace underpass::layer
