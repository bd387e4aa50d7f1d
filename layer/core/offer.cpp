#include "layer/core/offer.h"

#include <algorithm>
#include <stdexcept>

#include "common/vk/chain.h"
#include "layer/core/device_request.h"

namespace underpass::layer {
namespace {

using Kind = Description::Kind;

std::set<std::string_view> usedBy(const Settings& settings) {
  std::set<std::string_view> used;
  auto useIf = [&](bool isNeeded, std::string_view name) {
    if (isNeeded) used.insert(name);
  };
  const passes::Lowerings& lowerings = settings.lowerings;
  useIf(std::ranges::max(lowerings) || !settings.replaceFolder.empty() ||
            !std::ranges::all_of(settings.treated, &ShaderFilter::isEmpty),
        "pipelines");
  useIf(lowerings[passes::kPatchVertices] || !settings.treated[passes::kSkip].isEmpty(),
        "draw_values");
  useIf(lowerings[passes::kVertexIdAddBase] || lowerings[passes::kVertexIdZeroBase],
        "draw_parameters");
  useIf(!settings.clipPlanes.planes.empty(), "clip_planes");
  useIf(!settings.dumpFolder.empty(), "dump");
  return used;
}

bool isEnabledBy(const Description& description, const VkDeviceCreateInfo& info) {
  return std::ranges::any_of(description.clauses, [&](const Clause& clause) {
    return (clause.verb == Verb::Provides || clause.verb == Verb::Brings) &&
           enables(info, clause.subject);
  });
}

VkExtensionProperties propertiesOf(const Clause& provided) {
  VkExtensionProperties extension{.specVersion = provided.number};
  provided.subject.copy(extension.extensionName, sizeof extension.extensionName - 1);
  return extension;
}

}  // namespace

Offer::Offer(DriverFacts driver, const Settings& settings)
    : driver_(std::make_shared<DriverFacts>(std::move(driver))),
      settings_(&settings),
      states_(catalogue().size()) {
  for (const Description& it : catalogue()) {
    if (it.kind != Kind::Feature) continue;
    State& state = states_[it.index()];
    const Facts facts = [&](auto fact) { return driver_->has(fact); };
    state.isNative = underpass::isNative(it, facts) && !isFaked(it, facts);
    state.isEmulated =
        (settings.forced.contains(it.name) || (settings.emulateMissing && !state.isNative)) &&
        !settings.disabled.contains(it.name) && !unmetNeed(it);
  }
  settle(nullptr);
}

Offer Offer::forDevice(const VkDeviceCreateInfo& info) const {
  Offer narrowed = *this;
  for (const Description& it : catalogue()) {
    State& state = narrowed.states_[it.index()];
    state.isEnabled = isEnabledBy(it, info);
    state.isEmulated &=
        it.worksIfNotEnabled || state.isEnabled ||
        std::ranges::any_of(clausesOf(it, Verb::Follows),
                            [&](const Clause& clause) { return enables(info, clause.subject); });
  }
  narrowed.settle(&info);
  return narrowed;
}

const Offer::State& Offer::stateOf(std::string_view name) const {
  const Description* found = findDescription(name);
  if (!found) throw std::logic_error("the catalogue has no " + std::string(name));
  return states_[found->index()];
}

bool Offer::holds(std::string_view fact) const {
  const Description* named = findDescription(fact);
  if (!named) return driver_->has(fact);
  return named->kind == Kind::Feature ? isNative(fact) || emulates(fact) : !unmetNeed(*named);
}

std::vector<Clause> Offer::clausesOf(const Description& description, Verb verb) const {
  return underpass::clausesOf(description, verb, [&](auto fact) { return holds(fact); });
}

const Clause* Offer::unmetNeed(const Description& description) const {
  return underpass::unmetNeed(description, [&](auto fact) { return holds(fact); });
}

void Offer::settle(const VkDeviceCreateInfo* device) {
  std::set<std::string_view> wanted = usedBy(*settings_);
  for (const Description& it : catalogue()) {
    if (it.kind == Kind::Extension && device && isEnabledBy(it, *device)) wanted.insert(it.name);
  }
  if (!settings_->dumpVertices.isEmpty() && holds("emulated_draws"))
    wanted.insert("emulated_draws");
  markUsed(wanted);
  if (uses("pipelines") && device && enables(*device, VK_EXT_SHADER_OBJECT_EXTENSION_NAME)) {
    wanted.insert("shader_objects");
  }
  // Whoever is offered draw counts must be able to have the kernel that splits them.
  if (!device && uses("draw_parameters") && holds("prepass") &&
      (driver_->has("drawIndirectCount") ||
       driver_->has(VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME))) {
    wanted.insert("prepass");
  }
  markUsed(wanted);
  collectChanges();
  if (!device || uses("prepass") || !gainsByPrepass(*device)) return;

  // Nothing was hidden for this, so the device goes without it if it enables what would have been.
  Offer richer = *this;
  wanted.insert("prepass");
  richer.markUsed(wanted);
  richer.collectChanges();
  if (std::ranges::none_of(richer.hidden_, [&](std::string_view name) {
        return !hidden_.contains(name) && enables(*device, name);
      })) {
    *this = std::move(richer);
  }
}

bool Offer::gainsByPrepass(const VkDeviceCreateInfo& device) const {
  auto isLowered = [&](std::string_view name) {
    return uses(name) && isEnabledBy(*findDescription(name), device);
  };
  const bool clips = isLowered("clip_distance") || isLowered("cull_distance") ||
                     (uses("clip_planes") && uses("clip_distance"));
  const bool countsDraws = enables(device, "drawIndirectCount") ||
                           enables(device, VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME) ||
                           enables(device, VK_AMD_DRAW_INDIRECT_COUNT_EXTENSION_NAME);
  return ((clips && settings_->exactClipping) || (countsDraws && uses("draw_parameters"))) &&
         holds("prepass");
}

void Offer::markUsed(std::set<std::string_view> wanted) {
  const bool showsClipped = !settings_->treated[passes::kShowClipped].isEmpty();
  for (size_t i = states_.size(); i-- > 0;) {
    const Description& it = catalogue()[i];
    State& state = states_[i];
    const bool isWanted = wanted.contains(it.name);
    if (!state.isNative) {
      state.use = state.isEmulated || isWanted ? Use::Always : Use::Never;
    } else if (state.isEmulated) {
      const bool isFiltered = it.isByPipeline && !settings_->lowerFilter.isEmpty();
      state.use = isFiltered ? Use::InChosenPipelines : Use::Always;
    } else {
      state.use = showsClipped && it.pass == "distances" ? Use::InChosenPipelines : Use::Never;
    }
    state.isNeededNative = isWanted && state.use != Use::Always;
    if (state.use == Use::Never) continue;
    for (const Clause& clause : clausesOf(it, Verb::Uses)) wanted.insert(clause.subject);
  }
}

void Offer::collectChanges() {
  hidden_.clear();
  changes_.clear();
  auto change = [&](std::string_view name, uint32_t value) {
    for (const Field& field : fieldsNamed(name)) changes_.emplace_back(&field, value);
  };
  for (const Description& it : catalogue()) {
    if (!uses(it.name)) continue;
    for (const Clause& clause : clausesOf(it, Verb::Hides)) hidden_.insert(clause.subject);
    for (const Clause& clause : clausesOf(it, Verb::Keeps)) kept_.insert(clause.subject);
    // No driver answers for these, and the features that come later turn theirs on.
    for (const Clause& listed : clausesOf(it, Verb::Lists)) {
      for (const Field& field : allFields()) {
        if (field.extension == listed.subject && !driver_->has(listed.subject)) {
          changes_.emplace_back(&field, 0);
        }
      }
    }
    if (!emulates(it.name)) continue;
    for (const Clause& clause : clausesOf(it, Verb::Provides)) change(clause.subject, VK_TRUE);
    for (const Clause& clause : clausesOf(it, Verb::Brings)) {
      if (alwaysLowers(it.name) && driver_->fieldNamed(clause.subject))
        change(clause.subject, VK_TRUE);
    }
    for (const Clause& limit : clausesOf(it, Verb::Limits)) {
      change(limit.subject, limit.number > 0 ? limit.number : driver_->valueOf(limit.text));
    }
  }
  if (hidden_.empty()) return;
  for (const std::string_view name : hidden_) change(name, 0);
  // A feature goes with the last extension that has it.
  auto isGone = [&](const Field& it) {
    return it.version == UINT32_MAX && hidden_.contains(it.extension);
  };
  for (const Field& field : allFields()) {
    if (field.isFeature && isGone(field) &&
        std::ranges::all_of(fieldsNamed(field.name), [&](const Field& other) {
          return other.structure != field.structure || isGone(other);
        })) {
      changes_.emplace_back(&field, VK_FALSE);
    }
  }
}

std::string Offer::describe() const {
  std::string text;
  for (const std::string_view name : featureNames()) {
    const char* emulated = isNative(name) ? " emulated (forced)" : " emulated";
    text.append(text.empty() ? "" : ", ").append(name);
    text.append(emulates(name) ? emulated : isNative(name) ? " native" : " absent");
  }
  return text;
}

bool Offer::hides(std::string_view extension) const {
  return hidden_.contains(extension) ||
         (uses("pipelines") && !isKnownExtension(extension) && !kept_.contains(extension));
}

std::vector<VkExtensionProperties> Offer::ownExtensions() const {
  std::vector<VkExtensionProperties> own;
  for (const Description& it : catalogue()) {
    if (it.kind != Kind::Extension || unmetNeed(it)) continue;
    for (const Clause& clause : clausesOf(it, Verb::Provides)) own.push_back(propertiesOf(clause));
  }
  return own;
}

std::vector<VkExtensionProperties> Offer::extensions() const {
  std::vector<VkExtensionProperties> all = driver_->extensions;
  std::erase_if(all, [&](const VkExtensionProperties& it) { return hides(it.extensionName); });
  for (const Description& it : catalogue()) {
    for (const Clause& clause : clausesOf(it, Verb::Provides)) {
      if (emulates(it.name) && clause.namesExtension() && !driver_->has(clause.subject)) {
        all.push_back(propertiesOf(clause));
      }
    }
    for (const Clause& clause : clausesOf(it, Verb::Lists)) {
      if (uses(it.name) && !driver_->has(clause.subject)) all.push_back(propertiesOf(clause));
    }
  }
  for (const VkExtensionProperties& own : ownExtensions()) all.push_back(own);
  return all;
}

void Offer::advertise(void* answer) const {
  for (const auto& [field, value] : changes_) {
    if (uint32_t* place = field->in(answer)) *place = value;
  }
  auto* all = find<VkPhysicalDeviceProperties2>(answer);
  constexpr uint32_t kPatch = 0xFFF;
  if (all && all->properties.apiVersion > (VK_HEADER_VERSION_COMPLETE | kPatch) &&
      uses("pipelines")) {
    all->properties.apiVersion = VK_HEADER_VERSION_COMPLETE;
  }
}

}  // namespace underpass::layer
