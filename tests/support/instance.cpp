#include "tests/support/instance.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <list>
#include <utility>

#include "tests/support/mesa.h"
#include "tests/support/process.h"

namespace underpass::test {
namespace {

struct Layer {
  const char* name;
  std::string manifestFolder;
  const char* library;  // Part of its file name.
};

// scripts/test-sanitizers has a build of its own.
const char* layerFolder() {
  const char* other = std::getenv("UNDERPASS_TEST_LAYER_FOLDER");
  return other ? other : LAYER_FOLDER;
}

std::vector<Layer> layersOf(const Stack& stack, const InstanceOptions& options) {
  std::vector<Layer> layers;
  if (stack.layer) {
    layers.push_back({"VK_LAYER_UNDERPASS_lowering",
                      options.manifestFolder.empty() ? layerFolder() : options.manifestFolder,
                      "libVkLayer_underpass."});
  }
  if (stack.validation) {
    layers.push_back({"VK_LAYER_KHRONOS_validation", VALIDATION_FOLDER, "khronos_validation"});
  }
  layers.push_back({"VK_LAYER_UNDERPASS_test_driver", TEST_DRIVER_FOLDER, "underpass_test_driver"});
  return layers;
}

struct DriverVariables {
  explicit DriverVariables(const Stack& stack)
      : play("UNDERPASS_TEST_PLAY", stack.driver == Driver::Lavapipe ? stack.play : ""),
        hide("UNDERPASS_TEST_HIDE", stack.hide),
        keep("UNDERPASS_TEST_KEEP", stack.keep) {}

  ScopedVariable play, hide, keep;
};

void* exported(const char* symbol) {
  void* library = dlopen(TEST_DRIVER_LIBRARY, RTLD_NOW);
  if (!library) throw std::runtime_error(dlerror());
  return dlsym(library, symbol);
}

// Lavapipe 22.3 says this of any invariant member of a block, glslang's own too.
bool isIdleWarning(std::string_view text) {
  return text.find("not allowed on struct members: SpvDecorationInvariant") != text.npos;
}

// Valid, and meant: BC stores are decoded without a transition, which other queues would see.
bool isAdviceOnGeneralCopies(std::string_view text) {
  return text.find("For optimal performance") != text.npos &&
         text.find("_OPTIMAL instead of GENERAL") != text.npos;
}

// This depends on the headers and the driver that are installed, and not on the test.
bool isAboutNewerDriver(std::string_view text) {
  return text.find("newer than this build, which has the headers") != text.npos;
}

void expectOrder(const std::vector<Layer>& layers, const ReceivedInstance& received) {
  auto caller = received.callers.begin();
  for (const Layer& layer : layers) {
    caller = std::find_if(caller, received.callers.end(), [&](const std::string& binary) {
      return binary.find(layer.library) != std::string::npos;
    });
    ASSERT_TRUE(caller != received.callers.end()) << layer.name << " is not in its place";
  }
  EXPECT_TRUE(received.lastLayer) << "a layer sits under the test driver";
}

}  // namespace

void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) throw std::runtime_error(call + (" gave " + std::to_string(result)));
}

Journal& journal() {
  static Journal* const kJournal = reinterpret_cast<StartJournal>(exported(kStartJournalSymbol))();
  return *kJournal;
}

std::string& playedProfile() {
  static std::string profile;
  return profile;
}

bool lacks(const Stack& stack, const std::string& name) {
  const DriverVariables variables(stack);
  return reinterpret_cast<Lacks>(exported(kLacksSymbol))(name.c_str());
}

Instance::Instance(const Stack& stack, const InstanceOptions& options) {
  // Some loaders order layers by their names and some by the search path, so both agree.
  const std::vector<Layer> layers = layersOf(stack, options);
  std::vector<const char*> names;
  std::string path;
  for (const Layer& layer : layers) {
    names.push_back(layer.name);
    path.append(path.empty() ? "" : ":").append(layer.manifestFolder);
  }
  const ScopedVariable layerPath("VK_LAYER_PATH", path);
  const ScopedVariable driver("VK_ICD_FILENAMES", stack.driver == Driver::Lavapipe
                                                      ? LAVAPIPE_MANIFEST
                                                      : SWIFTSHADER_MANIFEST);
  const DriverVariables variables(stack);
  std::optional<ScopedVariable> emulate;
  if (!stack.emulate.empty()) emulate.emplace("VK_UNDERPASS_EMULATE", stack.emulate);
  std::list<ScopedVariable> settings;
  for (const auto& [key, value] : stack.settings)
    settings.emplace_back("VK_UNDERPASS_" + key, value);

  VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .pNext = options.chain,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_VERBOSE_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = receive,
      .pUserData = this};
  // Validation otherwise remembers shaders in the user's cache folder.
  const auto noCache = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
  const auto hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT validation{
      .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
      .pNext = &messenger,
      .enabledValidationFeatureCount = stack.synchronizationValidation,
      .pEnabledValidationFeatures = &hazards,
      .disabledValidationFeatureCount = 1,
      .pDisabledValidationFeatures = &noCache};
  std::vector<const char*> extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
  if (stack.validation) extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
  // A Vulkan 1.0 application goes without, to leave the layer as little as it can get.
  if (stack.apiVersion > VK_API_VERSION_1_0) {
    extensions.push_back(VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
  }
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = stack.apiVersion};
  const VkInstanceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pNext = stack.validation ? static_cast<const void*>(&validation) : &messenger,
      .pApplicationInfo = &application,
      .enabledLayerCount = static_cast<uint32_t>(names.size()),
      .ppEnabledLayerNames = names.data(),
      .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data()};
  const size_t received = journal().instances.size();
  UNDERPASS_CHECK(vkCreateInstance(&info, nullptr, &handle_));
  expectOrder(layers, journal().instances.at(received));

  messenger.pNext = nullptr;
  const auto createMessenger = UNDERPASS_INSTANCE_COMMAND(handle_, vkCreateDebugUtilsMessengerEXT);
  UNDERPASS_CHECK(createMessenger(handle_, &messenger, nullptr, &messenger_));
  uint32_t count = 0;
  UNDERPASS_CHECK(vkEnumeratePhysicalDevices(handle_, &count, nullptr));
  if (count != 1) throw std::runtime_error("the driver does not offer exactly one device");
  UNDERPASS_CHECK(vkEnumeratePhysicalDevices(handle_, &count, &gpu_));
}

Instance::~Instance() {
  const auto destroyMessenger =
      UNDERPASS_INSTANCE_COMMAND(handle_, vkDestroyDebugUtilsMessengerEXT);
  destroyMessenger(handle_, messenger_, nullptr);
  vkDestroyInstance(handle_, nullptr);
}

VkPhysicalDeviceFeatures Instance::features() const {
  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(gpu_, &features);
  return features;
}

VkPhysicalDeviceLimits Instance::limits() const {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(gpu_, &properties);
  return properties.limits;
}

std::vector<std::string> Instance::deviceExtensions() const {
  uint32_t count = 0;
  UNDERPASS_CHECK(vkEnumerateDeviceExtensionProperties(gpu_, nullptr, &count, nullptr));
  std::vector<VkExtensionProperties> extensions(count);
  UNDERPASS_CHECK(vkEnumerateDeviceExtensionProperties(gpu_, nullptr, &count, extensions.data()));
  std::vector<std::string> names(count);
  for (uint32_t i = 0; i < count; ++i) names[i] = extensions[i].extensionName;
  return names;
}

bool Instance::offers(const std::string& deviceExtension) const {
  const std::vector<std::string> names = deviceExtensions();
  return std::find(names.begin(), names.end(), deviceExtension) != names.end();
}

std::vector<Message> Instance::takeMessages() {
  const std::lock_guard lock(mutex_);
  return std::exchange(messages_, {});
}

VkResult Instance::createDevice(const VkPhysicalDeviceFeatures* features, const void* chain,
                                const std::vector<const char*>& extensions,
                                VkDevice* device) const {
  VkQueueFamilyProperties first{};
  uint32_t families = 1;
  vkGetPhysicalDeviceQueueFamilyProperties(gpu_, &families, &first);
  const std::vector<float> priorities(first.queueCount, 1);
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = first.queueCount,
                                      .pQueuePriorities = priorities.data()};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = chain,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data(),
                                .pEnabledFeatures = features};
  return vkCreateDevice(gpu_, &info, nullptr, device);
}

VkBool32 Instance::receive(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                           VkDebugUtilsMessageTypeFlagsEXT type,
                           const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
  const std::string id = data->pMessageIdName ? data->pMessageIdName : "";
  if (id == "Underpass") {
    if (isAboutNewerDriver(data->pMessage)) return VK_FALSE;
    auto& instance = *static_cast<Instance*>(self);
    const std::lock_guard lock(instance.mutex_);
    instance.messages_.push_back({severity, type, data->pMessage});
  } else if (severity >= VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT &&
             id != "Loader Message" && !isIdleWarning(data->pMessage) &&
             !isAdviceOnGeneralCopies(data->pMessage)) {
    ADD_FAILURE() << "validation: " << id << ": " << data->pMessage;
  }
  return VK_FALSE;
}

}  // namespace underpass::test
