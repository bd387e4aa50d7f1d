// Usage: example SHADER_FOLDER
// Draws example.hlsl with Direct3D 11, and writes picture.ppm and capture in the working folder.
// It reports like Wine's tests, so that scripts/clients reads it like them.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <source_location>
#include <string>
#include <thread>

#include "tests/clients/device.h"

namespace underpass::clients {
namespace {

constexpr UINT kWidth = 768;
constexpr UINT kHeight = 384;
constexpr UINT kPatches = 4;
constexpr UINT kCaptureSize = 1 << 18;

struct CapturedVertex {
  float position[4];
  float colour[4];
  float clip[2];
  float cull;
};

int assertions = 0;

// Nothing after a failure would mean anything, so it ends the program.
void require(bool holds, const char* what,
             std::source_location place = std::source_location::current()) {
  ++assertions;
  if (holds) return;
  std::printf("example.cpp:%u: Test failed: %s\n", place.line(), what);
  std::exit(EXIT_FAILURE);
}

void require(HRESULT result, std::source_location place = std::source_location::current()) {
  require(SUCCEEDED(result), "the call succeeds", place);
}

class Example {
 public:
  explicit Example(std::filesystem::path shaders) : shaders_(std::move(shaders)) {
    require(device_.level >= D3D_FEATURE_LEVEL_11_0, "DXVK offers feature level 11_0");
    beginPicture();
    const D3D11_BUFFER_DESC capture{
        .ByteWidth = kCaptureSize,
        .BindFlags = D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_VERTEX_BUFFER};
    require(device_.handle->CreateBuffer(&capture, nullptr, &capture_));
  }

  // Returns how many triangles were captured.
  UINT64 drawPatches() {
    ID3D11Device& device = *device_.handle;
    ID3D11DeviceContext& context = *device_.context;
    context.VSSetShader(shader("place", &ID3D11Device::CreateVertexShader), nullptr, 0);
    context.HSSetShader(shader("subdivide", &ID3D11Device::CreateHullShader), nullptr, 0);
    context.DSSetShader(shader("displace", &ID3D11Device::CreateDomainShader), nullptr, 0);

    const D3D11_SO_DECLARATION_ENTRY entries[] = {{0, "SV_Position", 0, 0, 4, 0},
                                                  {0, "COLOR", 0, 0, 4, 0},
                                                  {0, "SV_ClipDistance", 0, 0, 2, 0},
                                                  {0, "SV_CullDistance", 0, 0, 1, 0}};
    const std::string cut = code("cut");
    ID3D11GeometryShader* geometry = nullptr;
    require(device.CreateGeometryShaderWithStreamOutput(
        cut.data(), cut.size(), entries, std::size(entries), &kStride, 1, 0, nullptr, &geometry));
    context.GSSetShader(geometry, nullptr, 0);

    const D3D11_QUERY_DESC description{D3D11_QUERY_SO_STATISTICS};
    ID3D11Query* query = nullptr;
    require(device.CreateQuery(&description, &query));
    context.SOSetTargets(1, &capture_, &kOffset);
    context.IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_4_CONTROL_POINT_PATCHLIST);
    context.Begin(query);
    context.Draw(4 * kPatches, 0);
    context.End(query);
    context.SOSetTargets(0, nullptr, nullptr);

    D3D11_QUERY_DATA_SO_STATISTICS counts{};
    HRESULT result = S_FALSE;
    while ((result = context.GetData(query, &counts, sizeof counts, 0)) == S_FALSE) {
      std::this_thread::yield();
    }
    require(result);
    require(counts.NumPrimitivesWritten > 2 * kPatches, "the patches are subdivided");
    require(counts.NumPrimitivesWritten == counts.PrimitivesStorageNeeded, "all is captured");
    return counts.NumPrimitivesWritten;
  }

  void drawCaptured() {
    ID3D11DeviceContext& context = *device_.context;
    context.VSSetShader(shader("mirror", &ID3D11Device::CreateVertexShader), nullptr, 0);
    context.HSSetShader(nullptr, nullptr, 0);
    context.DSSetShader(nullptr, nullptr, 0);
    context.GSSetShader(nullptr, nullptr, 0);

    const D3D11_INPUT_ELEMENT_DESC elements[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, offsetof(CapturedVertex, position)},
        {"COLOR", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, offsetof(CapturedVertex, colour)}};
    const std::string mirror = code("mirror");
    ID3D11InputLayout* layout = nullptr;
    require(device_.handle->CreateInputLayout(elements, std::size(elements), mirror.data(),
                                              mirror.size(), &layout));
    context.IASetInputLayout(layout);
    context.IASetVertexBuffers(0, 1, &capture_, &kStride, &kOffset);
    context.IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    context.DrawAuto();
  }

  void writeCapture(UINT64 triangles) {
    const D3D11_BUFFER_DESC description{.ByteWidth = kCaptureSize,
                                        .Usage = D3D11_USAGE_STAGING,
                                        .CPUAccessFlags = D3D11_CPU_ACCESS_READ};
    ID3D11Buffer* staging = nullptr;
    require(device_.handle->CreateBuffer(&description, nullptr, &staging));
    std::ofstream file("capture", std::ios::binary);
    file.write(static_cast<const char*>(readBack(capture_, staging).pData),
               3 * triangles * kStride);
    require(file.flush().good(), "the capture is written");
  }

  void writePicture() {
    ID3D11Texture2D* staging = texture(D3D11_USAGE_STAGING, 0, D3D11_CPU_ACCESS_READ);
    const D3D11_MAPPED_SUBRESOURCE mapped = readBack(picture_, staging);
    std::ofstream file("picture.ppm", std::ios::binary);
    file << "P6 " << kWidth << ' ' << kHeight << " 255\n";
    UINT covered[2] = {};
    for (UINT y = 0; y < kHeight; ++y) {
      for (UINT x = 0; x < kWidth; ++x) {
        const char* pixel = static_cast<const char*>(mapped.pData) + y * mapped.RowPitch + 4 * x;
        file.write(pixel, 3);
        covered[2 * x / kWidth] += pixel[3] != 0;
      }
    }
    require(file.flush().good(), "the picture is written");
    require(std::min(covered[0], covered[1]) > kWidth * kHeight / 20, "both draws are seen");
  }

 private:
  static constexpr UINT kStride = sizeof(CapturedVertex);
  static constexpr UINT kOffset = 0;

  std::string code(const std::string& name) const {
    std::ifstream file(shaders_ / (name + ".dxbc"), std::ios::binary);
    require(file.good(), "the shader is there");
    return {std::istreambuf_iterator<char>(file), {}};
  }

  template <typename Shader>
  Shader* shader(const char* name, HRESULT (ID3D11Device::*create)(const void*, SIZE_T,
                                                                   ID3D11ClassLinkage*, Shader**)) {
    const std::string bytes = code(name);
    Shader* created = nullptr;
    require((device_.handle->*create)(bytes.data(), bytes.size(), nullptr, &created));
    return created;
  }

  ID3D11Texture2D* texture(D3D11_USAGE usage, UINT bindings, UINT access) {
    const D3D11_TEXTURE2D_DESC description{
        kWidth, kHeight, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, {1, 0}, usage, bindings, access};
    ID3D11Texture2D* created = nullptr;
    require(device_.handle->CreateTexture2D(&description, nullptr, &created));
    return created;
  }

  void beginPicture() {
    ID3D11DeviceContext& context = *device_.context;
    picture_ = texture(D3D11_USAGE_DEFAULT, D3D11_BIND_RENDER_TARGET, 0);
    ID3D11RenderTargetView* target = nullptr;
    require(device_.handle->CreateRenderTargetView(picture_, nullptr, &target));
    const float background[] = {0.125F, 0.125F, 0.125F, 0};
    context.ClearRenderTargetView(target, background);
    context.OMSetRenderTargets(1, &target, nullptr);

    const D3D11_RASTERIZER_DESC bothSides{
        .FillMode = D3D11_FILL_SOLID, .CullMode = D3D11_CULL_NONE, .DepthClipEnable = TRUE};
    ID3D11RasterizerState* rasterizer = nullptr;
    require(device_.handle->CreateRasterizerState(&bothSides, &rasterizer));
    context.RSSetState(rasterizer);
    const D3D11_VIEWPORT viewport{0, 0, kWidth, kHeight, 0, 1};
    context.RSSetViewports(1, &viewport);
    context.PSSetShader(shader("shade", &ID3D11Device::CreatePixelShader), nullptr, 0);
  }

  D3D11_MAPPED_SUBRESOURCE readBack(ID3D11Resource* source, ID3D11Resource* staging) {
    device_.context->CopyResource(staging, source);
    D3D11_MAPPED_SUBRESOURCE mapped{};
    require(device_.context->Map(staging, 0, D3D11_MAP_READ, 0, &mapped));
    return mapped;
  }

  std::filesystem::path shaders_;
  Device device_ = createDevice();
  ID3D11Texture2D* picture_ = nullptr;
  ID3D11Buffer* capture_ = nullptr;
};

}  // namespace
}  // namespace underpass::clients

// NOLINTNEXTLINE(bugprone-exception-escape): only where paths are wide, and this runs on Linux.
int main(int argc, char** argv) {
  using namespace underpass::clients;
  require(argc == 2, "the one argument is the folder of the compiled shaders");
  Example example(argv[1]);
  const UINT64 triangles = example.drawPatches();
  example.drawCaptured();
  example.writeCapture(triangles);
  example.writePicture();
  std::printf("example: %d tests executed (0 failures).\n", assertions);
  std::fflush(stdout);
  // Nothing was released, so DXVK's threads still run, and exit handlers would race with them.
  std::_Exit(EXIT_SUCCESS);
}
