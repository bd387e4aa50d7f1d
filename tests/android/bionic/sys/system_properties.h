// As much of the NDK's header as the layer uses. These came with API level 26.
#pragma once

#include <cstdint>

struct prop_info;

extern "C" {
[[gnu::visibility("default")]] int __system_property_foreach(
    void (*visit)(const prop_info* property, void* cookie), void* cookie);
[[gnu::visibility("default")]] void __system_property_read_callback(
    const prop_info* property,
    void (*take)(void* cookie, const char* name, const char* value, uint32_t serial), void* cookie);
}
