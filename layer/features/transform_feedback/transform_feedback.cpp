// The pre-pass makes every draw that is captured. This keeps the extension from the driver.

#include "layer/core/device_request.h"
#include "layer/core/hook.h"
#include "layer/core/offer.h"
#include "layer/services/memory/memory.h"
#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {
namespace {

void advertise(const Offer& offer, void* answer) {
  const bool hasStreams = offer.holds("geometry_streams");
  if (auto* it = find<VkPhysicalDeviceTransformFeedbackFeaturesEXT>(answer)) {
    it->geometryStreams = hasStreams;
  }
  if (auto* it = find<VkPhysicalDeviceTransformFeedbackPropertiesEXT>(answer)) {
    it->maxTransformFeedbackBufferSize = VkDeviceSize{1} << 31;
    it->transformFeedbackStreamsLinesTriangles = hasStreams;
    it->transformFeedbackRasterizationStreamSelect = hasStreams;
  }
}

// Where the emulation is forced, other extensions of the driver's build on this one.
void request(const Offer&, DeviceRequest& request) {
  request.remove<VkPhysicalDeviceTransformFeedbackFeaturesEXT>();
  request.enable(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME);
  request.enable("drawIndirectFirstInstance");
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.stageMasks.emulated |= VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT;
  replaceBufferUsage(device,
                     VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                         VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT,
                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  device.service<Programs>().gate({cmd::DrawIndirectByteCountEXT::kId});
  for (const CommandId id :
       {cmd::BindTransformFeedbackBuffersEXT::kId, cmd::BeginTransformFeedbackEXT::kId,
        cmd::EndTransformFeedbackEXT::kId}) {
    device.withhold(id, Device::always);
  }
}

using Table = DeviceDispatch;
constexpr auto kFindCommand =
    findAmong<&Table::CmdBindTransformFeedbackBuffersEXT, &Table::CmdBeginTransformFeedbackEXT,
              &Table::CmdEndTransformFeedbackEXT, &Table::CmdBeginQueryIndexedEXT,
              &Table::CmdEndQueryIndexedEXT, &Table::CmdDrawIndirectByteCountEXT>;

}  // namespace

extern const Implementation kTransformFeedback{
    .advertise = advertise, .request = request, .attach = attach, .findCommand = kFindCommand};

}  // namespace underpass::layer
