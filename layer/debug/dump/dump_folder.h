#pragma once

#include <atomic>
#include <filesystem>
#include <span>
#include <string>

#include "layer/base/log.h"

namespace underpass::layer {

inline constexpr int kDumpFormat = 1;

// Writes the files of docs/dump-format.md, each whole or not at all. The first failure gives a
// warning, and none stops the application. Safe to use from any thread.
class DumpFolder {
 public:
  DumpFolder(std::filesystem::path folder, const Log& log)
      : folder_(std::move(folder)), log_(log) {}

  bool write(const std::string& name, std::string_view bytes) const;
  void remove(const std::string& name) const;
  // Returns the file's name, which is made of the code's hash.
  std::string writeCode(const char* subfolder, std::span<const uint32_t> code,
                        std::string_view suffix) const;

 private:
  std::filesystem::path folder_;
  const Log& log_;
  mutable std::atomic<bool> hasWarned_ = false;
};

}  // namespace underpass::layer
