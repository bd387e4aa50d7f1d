find_library(VULKAN_LOADER vulkan REQUIRED)

target_sources(underpass PRIVATE
  features.cpp gpu.cpp recipe_reader.cpp records.cpp replay.cpp replay_device.cpp check_indices.cpp)
target_link_libraries(underpass PRIVATE ${VULKAN_LOADER})
