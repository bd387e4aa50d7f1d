# What the self-test shares with the examples.
find_package(Vulkan REQUIRED)
find_package(PNG REQUIRED)

add_library(underpass_offscreen STATIC device.cpp image.cpp)
target_link_libraries(underpass_offscreen PUBLIC Vulkan::Vulkan fmt::fmt PRIVATE PNG::PNG)
