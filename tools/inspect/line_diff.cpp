#include "tools/inspect/line_diff.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

// Patience diff: lines that each side has once are anchors. Myers's search, in bounded rounds,
// fills the gaps between them.
namespace underpass::tools {
namespace {

constexpr int kEditsPerRound = 256;

struct Point {
  int before = 0;
  int after = 0;
};

// Lines as numbers, which are equal where the lines are.
struct Numbered {
  std::vector<int> before;
  std::vector<int> after;
  size_t distinct = 0;
};

Numbered numberLines(const Lines& before, const Lines& after) {
  std::unordered_map<std::string_view, int> numbers;
  auto numbersOf = [&](const Lines& lines) {
    std::vector<int> result;
    for (const std::string& line : lines) {
      result.push_back(numbers.try_emplace(line, numbers.size()).first->second);
    }
    return result;
  };
  return {numbersOf(before), numbersOf(after), numbers.size()};
}

std::vector<Point> uniqueMatches(const Numbered& lines) {
  constexpr int kAbsent = -1;
  constexpr int kRepeated = -2;
  auto placesIn = [&](const std::vector<int>& side) {
    std::vector<int> places(lines.distinct, kAbsent);
    for (int i = 0; i < std::ssize(side); ++i) {
      places[side[i]] = places[side[i]] == kAbsent ? i : kRepeated;
    }
    return places;
  };
  const std::vector<int> before = placesIn(lines.before);
  const std::vector<int> after = placesIn(lines.after);
  std::vector<Point> matches;
  for (const int line : lines.before) {
    if (before[line] >= 0 && after[line] >= 0) matches.push_back({before[line], after[line]});
  }
  return matches;
}

std::vector<Point> longestInOrder(const std::vector<Point>& matches) {
  std::vector<int> ends;  // Element n is the best last match of a run of n + 1.
  std::vector<int> previous(matches.size());
  for (int i = 0; i < std::ssize(matches); ++i) {
    const auto place = std::ranges::lower_bound(ends, matches[i].after, {},
                                                [&](int end) { return matches[end].after; });
    previous[i] = place == ends.begin() ? -1 : place[-1];
    if (place == ends.end()) {
      ends.push_back(i);
    } else {
      *place = i;
    }
  }
  std::vector<Point> run;
  for (int i = ends.empty() ? -1 : ends.back(); i >= 0; i = previous[i]) run.push_back(matches[i]);
  std::ranges::reverse(run);
  return run;
}

// Appends the matches on the cheapest way from `from` to `to`, or as far as one round gets. Returns
// where it ended.
Point searchRound(const Numbered& lines, Point from, Point to, std::vector<Point>& matches) {
  struct Path {
    Point end{-1, -1};  // Negative if the path would leave the range.
    int equalLines = 0;
    int parent = 0;
  };
  auto progress = [](const Path& path) { return path.end.before + path.end.after; };
  auto follow = [&](Point point, int parent) {
    if (point.before > to.before || point.after > to.after) return Path{};
    Path path{point, 0, parent};
    while (path.end.before < to.before && path.end.after < to.after &&
           lines.before[path.end.before] == lines.after[path.end.after]) {
      path = {{path.end.before + 1, path.end.after + 1}, path.equalLines + 1, parent};
    }
    return path;
  };

  // paths[edits][n] is the furthest path on which n of the edits are removals.
  std::vector<std::vector<Path>> paths{{follow(from, 0)}};
  int best = 0;
  while (progress(paths.back()[best]) < to.before + to.after && paths.size() <= kEditsPerRound) {
    const std::vector<Path>& last = paths.back();
    std::vector<Path> next(last.size() + 1);
    for (int n = 0; n < std::ssize(last); ++n) {
      const Point end = last[n].end;
      if (end.before < 0) continue;
      const Path added = follow({end.before, end.after + 1}, n);
      if (progress(added) > progress(next[n])) next[n] = added;
      next[n + 1] = follow({end.before + 1, end.after}, n);
    }
    // On a tie, the path nearest to the goal's diagonal has the fewest edits ahead.
    best = std::ranges::max_element(next, {},
                                    [&](const Path& path) {
                                      const int surplus = (to.before - path.end.before) -
                                                          (to.after - path.end.after);
                                      return std::pair(progress(path), -std::abs(surplus));
                                    }) -
           next.begin();
    paths.push_back(std::move(next));
  }

  const Point reached = paths.back()[best].end;
  const size_t first = matches.size();
  for (; !paths.empty(); paths.pop_back()) {
    const Path& path = paths.back()[best];
    for (int i = 1; i <= path.equalLines; ++i) {
      matches.push_back({path.end.before - i, path.end.after - i});
    }
    best = path.parent;
  }
  std::reverse(matches.begin() + first, matches.end());
  return reached;
}

}  // namespace

std::vector<Change> diffLines(const Lines& before, const Lines& after) {
  const Numbered lines = numberLines(before, after);
  std::vector<Point> anchors = longestInOrder(uniqueMatches(lines));
  anchors.push_back({static_cast<int>(before.size()), static_cast<int>(after.size())});

  std::vector<Point> matches;
  Point at;
  for (const Point anchor : anchors) {
    while (at.before < anchor.before && at.after < anchor.after) {
      at = searchRound(lines, at, anchor, matches);
    }
    matches.push_back(anchor);
    at = {anchor.before + 1, anchor.after + 1};
  }

  std::vector<Change> changes;
  Change change;
  for (const Point match : matches) {
    change.removed = match.before - change.before;
    change.added = match.after - change.after;
    if (change.removed + change.added != 0) changes.push_back(change);
    change.before = match.before + 1;
    change.after = match.after + 1;
  }
  return changes;
}

}  // namespace underpass::tools
