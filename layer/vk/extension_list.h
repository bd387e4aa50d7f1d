#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace underpass::layer {

// The enabled extensions of an instance's or device's create info, editable.
class ExtensionList {
 public:
  template <class Info>
  explicit ExtensionList(const Info& info)
      : names_(info.ppEnabledExtensionNames,
               info.ppEnabledExtensionNames + info.enabledExtensionCount) {}

  const std::vector<const char*>& names() const { return names_; }
  bool contains(std::string_view name) const {
    return std::find(names_.begin(), names_.end(), name) != names_.end();
  }
  void add(const char* name) {
    if (!contains(name)) names_.push_back(name);
  }
  void remove(std::string_view name) { std::erase(names_, name); }

  template <class Info>
  void applyTo(Info& info) const {
    info.enabledExtensionCount = static_cast<uint32_t>(names_.size());
    info.ppEnabledExtensionNames = names_.data();
  }

 private:
  std::vector<const char*> names_;
};

}  // namespace underpass::layer
