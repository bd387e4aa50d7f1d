#include "tools/selftest/page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/printable.h"

namespace underpass::tools::selftest {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Underpass self-test</title>
<style>
:root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif; }
body { max-width: 1320px; margin: 20px auto; padding: 0 16px; }
main { display: grid; grid-template-columns: repeat(auto-fill, 420px); gap: 12px; }
section { padding: 10px; border: 1px solid #8886; border-radius: 8px; }
h3, p, figure { margin: 0 0 4px; }
.pictures { display: flex; gap: 6px; }
img { display: block; width: 128px; image-rendering: pixelated; }
figcaption { font-size: 12px; opacity: 0.7; }
pre { font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere; }
.Right b { color: #1a8a46; }
.Wrong { border: 2px solid #d0303a; }
.Wrong b { color: #d0303a; }
</style>
<h1>Underpass self-test</h1>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : printableText(text)) {
    html += letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter);
  }
  return html;
}

std::string figureOf(const offscreen::Image& picture, const std::string& caption) {
  if (picture.pixels.empty()) return {};
  return fmt::format(
      "<figure><img alt=\"\" src=\"data:image/png,%{:02x}\"><figcaption>{}</figcaption></figure>",
      fmt::join(offscreen::pngOf(picture), "%"), caption);
}

std::string sectionOf(const Result& result) {
  const auto& [feature, verdict, remark, reference, emulated] = result;
  std::string figures =
      figureOf(reference.picture, fmt::format("reference, {:.0f} ms", reference.milliseconds)) +
      figureOf(emulated.picture, fmt::format("emulated, {:.0f} ms", emulated.milliseconds));
  if (!reference.picture.pixels.empty() && !emulated.picture.pixels.empty()) {
    figures +=
        figureOf(differences(reference.picture, emulated.picture, kTolerance), "differences");
  }
  const std::string log = reference.log + emulated.log;
  return fmt::format(
      "<section class=\"{}\"><h3>{}</h3><p><b>{}</b>: {}</p><div "
      "class=\"pictures\">{}</div>{}</section>\n",
      verdict == Result::Verdict::Right   ? "Right"
      : verdict == Result::Verdict::Wrong ? "Wrong"
                                          : "",
      feature, nameOf(verdict), escaped(remark), figures,
      log.empty() ? ""
                  : "<details><summary>Log</summary><pre>" + escaped(log) + "</pre></details>");
}

}  // namespace

const char* nameOf(Result::Verdict verdict) {
  constexpr const char* kNames[] = {"ok", "FAILED", "not tested"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string pageOf(const std::string& summary, const std::string& facts,
                   const std::vector<Result>& results) {
  std::string wrong, others;
  for (const Result& it : results)
    (it.verdict == Result::Verdict::Wrong ? wrong : others) += sectionOf(it);
  return fmt::format(
      "{}<p id=\"summary\">{}</p>\n<h2>Features</h2>\n<main>\n{}{}</main>\n<h2>Device</h2>\n<pre "
      "id=\"facts\">{}</pre>\n",
      kHead, escaped(summary), wrong, others, escaped(facts));
}

}  // namespace underpass::tools::selftest
