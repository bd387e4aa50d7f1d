// Usage: frame SHADER_FOLDER
// Draws frames of 1,000 textured meshes with Direct3D 11, each with constants of its own. It prints
// the least processor time that one took, in the threads that record and in all others.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/clients/device.h"

namespace underpass::clients {
namespace {

constexpr UINT kWidth = 1280;
constexpr UINT kHeight = 720;
constexpr UINT kColumns = 40;
constexpr UINT kRows = 25;
constexpr UINT kCells = 4;  // Along each side of the mesh.
// DXVK frees no descriptor set until it presents, and lavapipe maps memory for each.
constexpr int kFrames = 12;

using Constants = std::array<float, 20>;

void require(bool holds) {
  if (holds) return;
  std::puts("a call has failed");
  std::exit(EXIT_FAILURE);
}

std::string contentOf(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

// In nanoseconds: of this thread with DXVK's recorder, and of the others.
std::array<double, 2> processorTimes() {
  std::array<double, 2> times{};
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/thread-self").filename();
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    const bool records =
        thread.path().filename() == own || contentOf(thread.path() / "comm") == "dxvk-cs\n";
    double time = 0;
    std::ifstream(thread.path() / "schedstat") >> time;
    times[records ? 0 : 1] += time;
  }
  return times;
}

class Frame {
 public:
  explicit Frame(const std::filesystem::path& shaders) {
    require(device_.level >= D3D_FEATURE_LEVEL_11_0);
    setShaders(shaders);
    setMesh();
    setTarget();
    for (size_t i = 0; i < textures_.size(); ++i) {
      const std::vector<uint32_t> texels(size_t{64} * 64, 0xFF4080C0 + 16 * i);
      const D3D11_SUBRESOURCE_DATA data{texels.data(), 64 * 4};
      require(SUCCEEDED(device_.handle->CreateShaderResourceView(
          texture(
              {64, 64, 1, 1, kFormat, {1, 0}, D3D11_USAGE_IMMUTABLE, D3D11_BIND_SHADER_RESOURCE},
              &data),
          nullptr, &textures_[i])));
    }
    const Constants scene{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0};
    object_ = buffer(
        {sizeof scene, D3D11_USAGE_DYNAMIC, D3D11_BIND_CONSTANT_BUFFER, D3D11_CPU_ACCESS_WRITE},
        &scene);
    ID3D11Buffer* const both[] = {
        buffer({sizeof scene, D3D11_USAGE_IMMUTABLE, D3D11_BIND_CONSTANT_BUFFER}, &scene), object_};
    device_.context->VSSetConstantBuffers(0, 2, both);
    device_.context->PSSetConstantBuffers(0, 2, both);
  }

  // Returns a pixel of the picture, and so waits for it.
  uint32_t draw() {
    ID3D11DeviceContext& context = *device_.context;
    const float black[4] = {};
    context.ClearRenderTargetView(target_, black);
    D3D11_MAPPED_SUBRESOURCE mapped{};
    for (UINT i = 0; i < kColumns * kRows; ++i) {
      const UINT row = i / kColumns;
      const float x = 2.0F * static_cast<float>(i % kColumns) / kColumns - 1;
      const float y = 2.0F * static_cast<float>(row) / kRows - 1;
      const Constants object{
          2.0F / kColumns, 0, 0, x, 0, 2.0F / kRows, 0, y, 0, 0, 1, 0, 1, 1, 1, 1};
      require(SUCCEEDED(context.Map(object_, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped)));
      std::memcpy(mapped.pData, &object, sizeof object);
      context.Unmap(object_, 0);
      context.PSSetShaderResources(0, 1, &textures_[i % textures_.size()]);
      context.DrawIndexed(6 * kCells * kCells, 0, 0);
    }
    const D3D11_BOX one{kWidth / 2, kHeight / 2, 0, kWidth / 2 + 1, kHeight / 2 + 1, 1};
    context.CopySubresourceRegion(pixel_, 0, 0, 0, 0, picture_, 0, &one);
    require(SUCCEEDED(context.Map(pixel_, 0, D3D11_MAP_READ, 0, &mapped)));
    const uint32_t pixel = *static_cast<const uint32_t*>(mapped.pData);
    context.Unmap(pixel_, 0);
    return pixel;
  }

 private:
  static constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R8G8B8A8_UNORM;

  ID3D11Buffer* buffer(const D3D11_BUFFER_DESC& description, const void* contents) const {
    const D3D11_SUBRESOURCE_DATA data{contents};
    ID3D11Buffer* created = nullptr;
    require(SUCCEEDED(device_.handle->CreateBuffer(&description, &data, &created)));
    return created;
  }

  ID3D11Texture2D* texture(const D3D11_TEXTURE2D_DESC& description,
                           const D3D11_SUBRESOURCE_DATA* data = nullptr) const {
    ID3D11Texture2D* created = nullptr;
    require(SUCCEEDED(device_.handle->CreateTexture2D(&description, data, &created)));
    return created;
  }

  void setShaders(const std::filesystem::path& folder) const {
    const std::string vertex = contentOf(folder / "transform.dxbc");
    const std::string pixel = contentOf(folder / "illuminate.dxbc");
    const D3D11_INPUT_ELEMENT_DESC elements[] = {{"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, 0},
                                                 {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, 12},
                                                 {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, 24}};
    ID3D11Device& device = *device_.handle;
    ID3D11VertexShader* first = nullptr;
    ID3D11PixelShader* second = nullptr;
    ID3D11InputLayout* layout = nullptr;
    require(
        SUCCEEDED(device.CreateVertexShader(vertex.data(), vertex.size(), nullptr, &first)) &&
        SUCCEEDED(device.CreatePixelShader(pixel.data(), pixel.size(), nullptr, &second)) &&
        SUCCEEDED(device.CreateInputLayout(elements, 3, vertex.data(), vertex.size(), &layout)));
    device_.context->VSSetShader(first, nullptr, 0);
    device_.context->PSSetShader(second, nullptr, 0);
    device_.context->IASetInputLayout(layout);
  }

  void setMesh() const {
    std::vector<float> vertices;
    std::vector<UINT> indices;
    for (UINT row = 0; row <= kCells; ++row) {
      for (UINT column = 0; column <= kCells; ++column) {
        const float x = static_cast<float>(column) / kCells, y = static_cast<float>(row) / kCells;
        vertices.insert(vertices.end(), {x, y, 0.5F, 0, 0, 1, x, y});
        const UINT at = row * (kCells + 1) + column, above = at + kCells + 1;
        if (row == kCells || column == kCells) continue;
        indices.insert(indices.end(), {at, above, at + 1, at + 1, above, above + 1});
      }
    }
    auto bufferOf = [&](const auto& words, UINT binding) {
      return buffer({static_cast<UINT>(4 * words.size()), D3D11_USAGE_IMMUTABLE, binding},
                    words.data());
    };
    ID3D11Buffer* own = bufferOf(vertices, D3D11_BIND_VERTEX_BUFFER);
    const UINT stride = 32, offset = 0;
    device_.context->IASetVertexBuffers(0, 1, &own, &stride, &offset);
    device_.context->IASetIndexBuffer(bufferOf(indices, D3D11_BIND_INDEX_BUFFER),
                                      DXGI_FORMAT_R32_UINT, 0);
    device_.context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  }

  void setTarget() {
    picture_ = texture(
        {kWidth, kHeight, 1, 1, kFormat, {1, 0}, D3D11_USAGE_DEFAULT, D3D11_BIND_RENDER_TARGET});
    pixel_ = texture({1, 1, 1, 1, kFormat, {1, 0}, D3D11_USAGE_STAGING, 0, D3D11_CPU_ACCESS_READ});
    require(SUCCEEDED(device_.handle->CreateRenderTargetView(picture_, nullptr, &target_)));
    device_.context->OMSetRenderTargets(1, &target_, nullptr);
    const D3D11_VIEWPORT viewport{0, 0, kWidth, kHeight, 0, 1};
    device_.context->RSSetViewports(1, &viewport);
  }

  Device device_ = createDevice();
  std::array<ID3D11ShaderResourceView*, 4> textures_{};
  ID3D11Buffer* object_ = nullptr;
  ID3D11Texture2D* picture_ = nullptr;
  ID3D11Texture2D* pixel_ = nullptr;
  ID3D11RenderTargetView* target_ = nullptr;
};

}  // namespace
}  // namespace underpass::clients

// NOLINTNEXTLINE(bugprone-exception-escape): a failure may end it.
int main(int argc, char** argv) {
  using namespace underpass::clients;
  require(argc == 2);
  Frame frame(argv[1]);
  std::array<double, 2> least{1e18, 1e18};
  for (int i = 0; i < kFrames; ++i) {
    const std::array<double, 2> before = processorTimes();
    require(frame.draw() != 0);
    const std::array<double, 2> after = processorTimes();
    for (size_t k = 0; k < least.size(); ++k) least[k] = std::min(least[k], after[k] - before[k]);
  }
  std::printf("recording %.0f drawing %.0f\n", least[0], least[1]);
  std::fflush(stdout);
  // DXVK's threads still run.
  std::_Exit(EXIT_SUCCESS);
}
