#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdio>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "common/platform/log_level.h"

namespace underpass::layer {

// One for each instance. Safe to use from any thread.
class Log {
 public:
  // Without `file`, or if it cannot be opened, lines go to standard error and the system's log.
  Log(LogLevel level, const std::string& file);
  Log(const Log&) = delete;
  ~Log();

  // Messages also go to the application's debug messengers. We call them ourselves: older loaders
  // deadlock in vkSubmitDebugUtilsMessageEXT while they create an instance or a device.
  void addMessenger(VkDebugUtilsMessengerEXT handle,
                    const VkDebugUtilsMessengerCreateInfoEXT& info);
  void removeMessenger(VkDebugUtilsMessengerEXT handle);

  bool wants(LogLevel level) const { return level <= level_; }
  void write(LogLevel level, const std::string& message) const;
  void error(const std::string& message) const { write(LogLevel::Error, message); }
  void warning(const std::string& message) const { write(LogLevel::Warning, message); }
  void info(const std::string& message) const { write(LogLevel::Info, message); }

 private:
  LogLevel level_;
  std::FILE* file_ = nullptr;
  mutable std::mutex mutex_;
  std::multimap<VkDebugUtilsMessengerEXT, VkDebugUtilsMessengerCreateInfoEXT> messengers_;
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
