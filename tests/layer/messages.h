#pragma once

#include <gtest/gtest.h>

#include "tests/support/instance.h"

namespace underpass::test {

constexpr auto kError = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
constexpr auto kWarning = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// The hash in "shader <16 hex digits>"; empty if there is none.
inline std::string namedShader(const std::string& text) {
  const std::string word = "shader ";
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    const size_t start = at + word.size();
    std::string digits =
        text.substr(start, text.find_first_not_of("0123456789abcdef", start) - start);
    if (digits.size() == 16) return digits;
  }
  return "";
}

// Expects exactly one warning or error since the last look, of this severity and with all of these
// parts. Returns its text.
inline std::string expectOneMessage(Instance& instance,
                                    VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                    std::initializer_list<const char*> parts) {
  std::string text;
  int count = 0;
  for (const Message& message : instance.takeMessages()) {
    if (message.severity < kWarning) continue;
    ++count;
    text += message.text;
    EXPECT_EQ(message.severity, severity) << message.text;
    EXPECT_EQ(message.type, VkFlags{VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT});
  }
  EXPECT_EQ(count, 1) << text;
  for (const char* part : parts) EXPECT_PRED2(contains, text, part);
  return text;
}

inline void expectNoComplaint(Instance& instance) {
  for (const Message& message : instance.takeMessages()) {
    EXPECT_LT(message.severity, kWarning) << message.text;
  }
}

}  // namespace underpass::test
