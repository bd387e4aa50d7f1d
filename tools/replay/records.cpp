#include "tools/replay/records.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/text.h"
#include "tools/replay/messages.h"

namespace underpass::tools::replay {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr size_t kMostListed = 20;

std::string textOrEmpty(const json& object, const char* key) {
  const json& value = object.at(key);
  return value.is_null() ? "" : value.get<std::string>();
}

bool hasShader(const Record& record, const std::string& start) {
  return std::ranges::any_of(record.stages, [&](const StageRecord& stage) {
    return stage.hash.starts_with(start) ||
           fs::path(stage.handedDown).filename().string().starts_with(start);
  });
}

[[noreturn]] void failWithCandidates(std::string text, const std::vector<Record>& candidates) {
  for (size_t i = 0; i < std::min(candidates.size(), kMostListed); ++i) {
    text += "\n  " + candidates[i].describe() + ": " + printableName(candidates[i].status);
  }
  if (candidates.size() > kMostListed) {
    text += "\n  and " + std::to_string(candidates.size() - kMostListed) + " more";
  }
  throw Failure(text);
}

// The name becomes a path in the new dump too, so it has to be a plain one.
void requireCodeFile(const fs::path& name) {
  const fs::path folder = name.parent_path();
  if (folder != "shaders" && folder != "replacements" && folder != "lowered") {
    throw Failure(printableName(name.native()) + " is not where a dump keeps code");
  }
}

}  // namespace

std::string Record::describe() const {
  std::string text = kind + " pipeline " + id + (name.empty() ? "" : " \"" + name + "\"");
  std::string shaders;
  for (const StageRecord& stage : stages) {
    shaders += (shaders.empty() ? "" : ", ") + stage.stage + " " +
               (stage.hash.empty() ? "added" : stage.hash);
  }
  return printableName(shaders.empty() ? text : text + " (" + shaders + ")");
}

Record readRecord(const Dump& dump, const std::string& id) {
  const auto whole = std::make_shared<const json>(dump.pipeline(id));
  try {
    const json& gpu = whole->at("device");
    Record record{.id = id,
                  .kind = whole->at("kind"),
                  .name = textOrEmpty(*whole, "name"),
                  .status = whole->at("status"),
                  .isSuspect = wasLeftCompiling(*whole),
                  .gpu = {gpu.at("name"), gpu.at("vendor_id"), gpu.at("device_id"),
                          gpu.at("driver_version"), gpu.at("api_version")},
                  .whole = whole};
    for (const json& stage : whole->at("stages").get_ref<const json::array_t&>()) {
      record.stages.push_back({stage.at("stage"), textOrEmpty(stage, "hash"),
                               printableName(textOrEmpty(stage, "handed_down"))});
    }
    return record;
  } catch (const json::exception& error) {
    throw Failure("pipeline " + id + " is damaged: " + error.what());
  }
}

Record chooseRecord(const Dump& dump, const std::string& wanted) {
  const std::string start = lowerCase(wanted);
  const std::vector<std::string> ids = dump.pipelineIds();
  if (ids.empty()) throw Failure("the dump has no pipelines");
  if (std::ranges::binary_search(ids, start)) return readRecord(dump, start);
  if (ids.size() == 1 && start.empty()) return readRecord(dump, ids[0]);

  std::vector<Record> matching;
  std::vector<Record> others;
  for (const std::string& id : ids) {
    try {
      Record record = readRecord(dump, id);
      record.whole.reset();  // A game has tens of thousands.
      const bool matches =
          start.empty() ? record.isSuspect : id.starts_with(start) || hasShader(record, start);
      (matches ? matching : others).push_back(std::move(record));
    } catch (const Failure& damage) {
      warn(printableName(damage.what()));
    }
  }
  if (matching.size() == 1) return readRecord(dump, matching[0].id);
  const std::string count = std::to_string(matching.size());
  if (!start.empty()) {
    if (matching.empty()) throw Failure("the dump has no pipeline or shader " + wanted);
    failWithCandidates(wanted + " could mean " + count + " pipelines:", matching);
  }
  if (matching.empty()) {
    // Those that the driver failed are the likeliest to be wanted.
    std::ranges::sort(others, {}, [](const Record& one) {
      return std::pair(one.status != "failed", std::string_view(one.id));
    });
    failWithCandidates("no pipeline was left compiling; name one, or give --all:", others);
  }
  failWithCandidates(count + " pipelines were left compiling; name one, or give --all:", matching);
}

void exportRecord(const Dump& dump, const Record& record, const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw Failure(folder.string() + " exists and is not an empty folder");
  }
  json copy = *record.whole;
  std::map<std::string, fs::path> files;
  for (json& stage : copy.at("stages")) {
    for (const char* key : {"original", "replacement", "handed_down", "kernel"}) {
      if (!stage.contains(key) || !stage[key].is_string()) continue;
      const std::string name = stage[key];
      requireCodeFile(name);
      files[name] = dump.resolve(name);
    }
    for (json& step : stage["plan"]) {
      if (step.is_object()) step["ir"] = nullptr;
    }
  }
  fs::create_directories(folder / "pipelines");
  for (const auto& [name, source] : files) {
    fs::create_directories((folder / name).parent_path());
    fs::copy_file(source, folder / name);
  }
  writeFile(folder / "pipelines" / (record.id + ".json"), copy.dump(1) + "\n");
}

}  // namespace underpass::tools::replay
