// Uploads of a texture with all its levels: in a BC format that the layer decodes, beside RGBA8.

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <random>

#include "bench/rows.h"
#include "bench/side.h"

namespace underpass::bench {
namespace {

using examples::check;

struct Format {
  const char* name;
  VkFormat format;
  uint32_t blockSide;
  uint32_t blockBytes;
};

constexpr Format kPlain{"RGBA8", VK_FORMAT_R8G8B8A8_UNORM, 1, 4};
constexpr Format kCompressed[] = {{"BC1", VK_FORMAT_BC1_RGBA_UNORM_BLOCK, 4, 8},
                                  {"BC7", VK_FORMAT_BC7_UNORM_BLOCK, 4, 16}};

class Uploader {
 public:
  Uploader(Side& side, const Format& format, uint32_t size) : device_(side.device) {
    size_t bytes = 0;
    for (uint32_t level = 0; size >> level > 0; ++level) {
      const uint32_t side = size >> level;
      regions_.push_back(
          {bytes, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1}, {}, {side, side, 1}});
      const size_t blocks = (side + format.blockSide - 1) / format.blockSide;
      bytes += blocks * blocks * format.blockBytes;
    }
    std::mt19937 random(size);
    file_.resize(bytes);
    for (uint8_t& it : file_) it = static_cast<uint8_t>(random());
    staging_ = device_.createBuffer(VK_BUFFER_USAGE_TRANSFER_SRC_BIT, bytes);
    info_ = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
             .imageType = VK_IMAGE_TYPE_2D,
             .format = format.format,
             .extent = {size, size, 1},
             .mipLevels = static_cast<uint32_t>(regions_.size()),
             .arrayLayers = 1,
             .samples = VK_SAMPLE_COUNT_1_BIT,
             .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    load();
  }
  Uploader(const Uploader&) = delete;
  ~Uploader() { destroyImage(); }

  // All that an application does for a texture that it has read from a file.
  void load() {
    destroyImage();
    VkDevice device = device_.handle();
    check(vkCreateImage(device, &info_, nullptr, &image_), "create an image");
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image_, &needs);
    const VkMemoryAllocateInfo allocation{
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
        static_cast<uint32_t>(std::countr_zero(needs.memoryTypeBits))};
    check(vkAllocateMemory(device, &allocation, nullptr, &memory_), "allocate memory");
    check(vkBindImageMemory(device, image_, memory_, 0), "bind memory");
    upload();
  }

  void upload() {
    std::memcpy(staging_.data, file_.data(), file_.size());
    copy();
  }

  void copy() {
    device_.run([&](VkCommandBuffer commands) {
      const VkImageMemoryBarrier toTarget{
          .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
          .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
          .image = image_,
          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, info_.mipLevels, 0, 1}};
      vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                           0, 0, nullptr, 0, nullptr, 1, &toTarget);
      vkCmdCopyBufferToImage(commands, staging_.handle, image_, toTarget.newLayout, info_.mipLevels,
                             regions_.data());
    });
  }

 private:
  void destroyImage() const {
    vkDestroyImage(device_.handle(), image_, nullptr);
    vkFreeMemory(device_.handle(), memory_, nullptr);
  }

  examples::Device& device_;
  std::vector<VkBufferImageCopy> regions_;
  std::vector<uint8_t> file_;
  examples::Buffer staging_{};
  VkImageCreateInfo info_{};
  VkImage image_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
};

}  // namespace

void textureRows() {
  constexpr uint32_t kSize = 2048;
  Side native, layered("texture_compression_bc");
  const auto uploadOf = [](const Side& side) {
    return vkGetDeviceProcAddr(side.device.handle(), "vkCmdCopyBufferToImage");
  };
  if (uploadOf(native) == uploadOf(layered)) throw std::runtime_error("the layer decodes nothing");
  Uploader plain(native, kPlain, kSize);
  for (const Format& format : kCompressed) {
    Uploader decoded(layered, format, kSize);
    for (const auto& [name, work] : {std::pair{"staged and copied", &Uploader::upload},
                                     {"created, staged and copied", &Uploader::load},
                                     {"only copied", &Uploader::copy}}) {
      compare(
          fmt::format("{} beside RGBA8, {} square: {}", format.name, kSize, name),
          [&, work = work] { (plain.*work)(); }, [&, work = work] { (decoded.*work)(); });
    }
    Uploader smaller(layered, format, kSize / 2), larger(layered, format, kSize * 2);
    const std::vector<double> seconds = bestSeconds(
        {[&] { smaller.upload(); }, [&] { decoded.upload(); }, [&] { larger.upload(); }});
    fmt::print("{} at four times the texels, from {} square: {:.1f}x the time, and then {:.1f}x\n",
               format.name, kSize / 2, seconds[1] / seconds[0], seconds[2] / seconds[1]);
  }
}

}  // namespace underpass::bench
