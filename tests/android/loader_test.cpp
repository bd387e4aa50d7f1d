// Calls the layer as Android's loader does. Khronos's loader and a played Mali are the driver.

#include <android/log.h>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/system_properties.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>
#include <vulkan/vulkan.h>

#include <algorithm>
#include <cstring>

struct prop_info {
  const char* name;
  const char* value;
};

namespace {

struct LogLine {
  int priority;
  std::string tag, text;
};

std::vector<prop_info> properties;
std::vector<LogLine> logcat;

}  // namespace

int __android_log_write(int priority, const char* tag, const char* text) {
  logcat.push_back({priority, tag, text});
  return 1;
}

int __system_property_foreach(void (*visit)(const prop_info*, void*), void* cookie) {
  for (const prop_info& property : properties) visit(&property, cookie);
  return 0;
}

void __system_property_read_callback(const prop_info* property,
                                     void (*take)(void*, const char*, const char*, uint32_t),
                                     void* cookie) {
  take(cookie, property->name, property->value, 0);
}

namespace {

constexpr char kName[] = "VK_LAYER_UNDERPASS_lowering";

template <class Function>
Function exported(const char* name) {
  void* found = dlsym(dlopen(LAYER, RTLD_NOW | RTLD_LOCAL), name);
  if (!found) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function>(found);
}

#define EXPORTED(name) exported<PFN_##name>(#name)
#define OF_INSTANCE(name) \
  reinterpret_cast<PFN_##name>(EXPORTED(vkGetInstanceProcAddr)(instance, #name))
#define OF_DEVICE(name) reinterpret_cast<PFN_##name>(EXPORTED(vkGetDeviceProcAddr)(device, #name))

template <class Item, class Query, class... Arguments>
std::vector<Item> listed(Query query, Arguments... arguments) {
  uint32_t count = 0;
  EXPECT_EQ(query(arguments..., &count, nullptr), VK_SUCCESS);
  std::vector<Item> items(count);
  EXPECT_EQ(query(arguments..., &count, items.data()), VK_SUCCESS);
  return items;
}

bool has(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(extensions, [&](const auto& it) { return it.extensionName == name; });
}

bool wasLogged(int priority, std::string_view words) {
  return std::ranges::any_of(logcat, [&](const LogLine& it) {
    return it.priority == priority && it.tag == "Underpass" &&
           it.text.find(words) != std::string::npos;
  });
}

// Unlike Khronos's loader, a driver gives no command of an extension that it lacks.
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL findInDriver(VkInstance instance, const char* name) {
  for (const char* lacking : {"TransformFeedback", "IndirectCount", "MeshTasks", "UNDERPASS"}) {
    if (std::strstr(name, lacking)) return nullptr;
  }
  return vkGetInstanceProcAddr(instance, name);
}

// Android's link has two members. A third would lie in a page that cannot be read.
VkLayerInstanceLink* shortLink() {
  const size_t page = getpagesize();
  auto* pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + page, page, PROT_NONE);
  auto* link = reinterpret_cast<VkLayerInstanceLink*>(pages + page - 2 * sizeof(void*));
  link->pfnNextGetInstanceProcAddr = findInDriver;
  return link;
}

struct Android : testing::Test {
  void start(std::vector<prop_info> given) {
    properties = std::move(given);
    logcat.clear();
    VkLayerInstanceCreateInfo link{
        VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, nullptr, VK_LAYER_LINK_INFO, {shortLink()}};
    const VkLayerInstanceCreateInfo callback{link.sType, &link, VK_LOADER_DATA_CALLBACK};
    const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &callback};
    ASSERT_EQ(OF_INSTANCE(vkCreateInstance)(&info, nullptr, &instance), VK_SUCCESS);
    gpu = listed<VkPhysicalDevice>(OF_INSTANCE(vkEnumeratePhysicalDevices), instance).at(0);
    OF_INSTANCE(vkGetPhysicalDeviceFeatures)(gpu, &features);
  }

  void TearDown() override {
    if (instance) OF_INSTANCE(vkDestroyInstance)(instance, nullptr);
  }

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice gpu = VK_NULL_HANDLE;
  VkPhysicalDeviceFeatures features{};
};

TEST_F(Android, DiscoversTheLayerWithoutAManifest) {
  const auto ofInstance = listed<VkLayerProperties>(EXPORTED(vkEnumerateInstanceLayerProperties));
  const auto ofDevice = listed<VkLayerProperties>(EXPORTED(vkEnumerateDeviceLayerProperties), gpu);
  ASSERT_EQ(ofInstance.size(), 1U);
  ASSERT_EQ(ofDevice.size(), 1U);
  EXPECT_STREQ(ofInstance[0].layerName, kName);
  EXPECT_EQ(std::memcmp(ofInstance.data(), ofDevice.data(), sizeof(VkLayerProperties)), 0);
  EXPECT_TRUE(
      has(listed<VkExtensionProperties>(EXPORTED(vkEnumerateInstanceExtensionProperties), kName),
          "VK_EXT_layer_settings"));
  EXPECT_TRUE(
      has(listed<VkExtensionProperties>(EXPORTED(vkEnumerateDeviceExtensionProperties), gpu, kName),
          "VK_UNDERPASS_clip_planes"));
  uint32_t count = 0;
  EXPECT_EQ(EXPORTED(vkEnumerateInstanceExtensionProperties)("VK_LAYER_other", &count, nullptr),
            VK_ERROR_LAYER_NOT_PRESENT);
  VkLayerProperties none{};
  EXPECT_EQ(EXPORTED(vkEnumerateInstanceLayerProperties)(&count, &none), VK_INCOMPLETE);
}

TEST_F(Android, CreatesADeviceWithWhatIsEmulatedAndLogsIt) {
  start({{"debug.vulkan.underpass_lowering.log", "info"}, {"ro.hardware", "mali"}});
  ASSERT_TRUE(features.geometryShader);
  const char* capture = VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME;
  ASSERT_TRUE(has(listed<VkExtensionProperties>(OF_INSTANCE(vkEnumerateDeviceExtensionProperties),
                                                gpu, nullptr),
                  capture));

  VkLayerDeviceLink next{nullptr, vkGetInstanceProcAddr, vkGetDeviceProcAddr};
  VkLayerDeviceCreateInfo link{
      VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, nullptr, VK_LAYER_LINK_INFO, {&next}};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkPhysicalDeviceFeatures wanted{.geometryShader = VK_TRUE};
  const VkDeviceCreateInfo info{
      VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &link, 0, 1, &queue, 0, nullptr, 1, &capture, &wanted};
  VkDevice device = VK_NULL_HANDLE;
  ASSERT_EQ(OF_INSTANCE(vkCreateDevice)(gpu, &info, nullptr, &device), VK_SUCCESS);
  EXPECT_EQ(vkGetDeviceProcAddr(device, "vkCmdBeginTransformFeedbackEXT"), nullptr);
  EXPECT_NE(OF_DEVICE(vkCmdBeginTransformFeedbackEXT), nullptr);
  EXPECT_EQ(OF_DEVICE(vkDeviceWaitIdle)(device), VK_SUCCESS);
  OF_DEVICE(vkDestroyDevice)(device, nullptr);
  EXPECT_TRUE(wasLogged(ANDROID_LOG_INFO, "geometry_shader emulated"));
}

TEST_F(Android, TheInstanceHasTheCommandsThatTheLayerSupplies) {
  start({});
  for (const char* name : {"vkCmdBeginTransformFeedbackEXT", "vkCmdDrawIndirectCountKHR",
                           "vkCmdSetClipPlanesUNDERPASS"}) {
    EXPECT_NE(EXPORTED(vkGetInstanceProcAddr)(instance, name), nullptr) << name;
  }
  EXPECT_EQ(OF_INSTANCE(vkCmdDrawMeshTasksEXT), nullptr);
}

TEST_F(Android, TakesSettingsFromSystemProperties) {
  start({{"debug.vulkan.underpass_lowering.disable", " Geometry_Shader "},
         {"debug.vulkan.underpass_lowering.emulate", ""},
         {"debug.vulkan.underpass_lowering.colour", "red"}});
  EXPECT_FALSE(features.geometryShader);
  EXPECT_TRUE(features.tessellationShader);
  EXPECT_TRUE(
      wasLogged(ANDROID_LOG_ERROR, "debug.vulkan.underpass_lowering.colour: there is no setting"));
}

}  // namespace
