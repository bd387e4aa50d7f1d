// Starts DXVK, in a Windows program or a Linux one.
#pragma once

#include <d3d11.h>

#include <cstdio>
#include <cstdlib>
#include <iterator>

#ifndef _WIN32
#include <SDL2/SDL.h>
#include <SDL2/SDL_vulkan.h>
#endif

namespace underpass::clients {

struct Device {
  ID3D11Device* handle = nullptr;
  ID3D11DeviceContext* context = nullptr;
  D3D_FEATURE_LEVEL level{};
};

// Takes the highest feature level. The handle is null if DXVK has none.
inline Device createDevice() {
#ifndef _WIN32
  // DXVK asks SDL for the instance's extensions, even if nothing is presented.
  if (SDL_Init(SDL_INIT_VIDEO) != 0 || SDL_Vulkan_LoadLibrary(nullptr) != 0) {
    std::fprintf(stderr, "SDL: %s\n", SDL_GetError());
    std::exit(EXIT_FAILURE);
  }
#endif
  constexpr D3D_FEATURE_LEVEL kLevels[] = {
      D3D_FEATURE_LEVEL_12_1, D3D_FEATURE_LEVEL_12_0, D3D_FEATURE_LEVEL_11_1,
      D3D_FEATURE_LEVEL_11_0, D3D_FEATURE_LEVEL_10_1, D3D_FEATURE_LEVEL_10_0,
      D3D_FEATURE_LEVEL_9_3,  D3D_FEATURE_LEVEL_9_2,  D3D_FEATURE_LEVEL_9_1};
  Device device;
  D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, kLevels, std::size(kLevels),
                    D3D11_SDK_VERSION, &device.handle, &device.level, &device.context);
  return device;
}

}  // namespace underpass::clients
