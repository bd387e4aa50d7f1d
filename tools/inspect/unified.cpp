#include "tools/inspect/unified.h"

#include <span>

namespace underpass::tools {
namespace {

std::string range(size_t first, size_t count) {
  return std::to_string(count == 0 ? first : first + 1) + "," + std::to_string(count);
}

size_t endOf(const Change& change) { return change.before + change.removed; }

std::string hunk(const Comparison& comparison, std::span<const Change> changes, size_t context,
                 bool colour) {
  const Change& first = changes.front();
  const Change& last = changes.back();
  const size_t lead = std::min(context, first.before);
  const size_t trail = std::min(context, comparison.before.size() - endOf(last));
  std::string text =
      "@@ -" + range(first.before - lead, lead + endOf(last) - first.before + trail) + " +" +
      range(first.after - lead, lead + last.after + last.added - first.after + trail) + " @@\n";

  auto append = [&](char sign, const Lines& lines, size_t from, size_t to) {
    const bool tinted = colour && sign != ' ';
    for (size_t i = from; i < to; ++i) {
      if (tinted) text += sign == '-' ? "\x1b[31m" : "\x1b[32m";
      text.append(1, sign).append(lines[i]).append(tinted ? "\x1b[0m\n" : "\n");
    }
  };
  size_t next = first.before - lead;
  for (const Change& change : changes) {
    append(' ', comparison.before, next, change.before);
    append('-', comparison.before, change.before, endOf(change));
    append('+', comparison.after, change.after, change.after + change.added);
    next = endOf(change);
  }
  append(' ', comparison.before, next, next + trail);
  return text;
}

}  // namespace

std::string unifiedHunks(const Comparison& comparison, size_t context, bool colour) {
  context = std::min(context, comparison.before.size());
  std::string text;
  for (std::span<const Change> rest = comparison.changes; !rest.empty();) {
    size_t count = 1;
    while (count < rest.size() && rest[count].before - endOf(rest[count - 1]) <= 2 * context)
      ++count;
    text += hunk(comparison, rest.first(count), context, colour);
    rest = rest.subspan(count);
  }
  return text;
}

}  // namespace underpass::tools
