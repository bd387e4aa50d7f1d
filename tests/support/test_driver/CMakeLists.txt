add_library(underpass_test_spirv_scan STATIC spirv_scan.cpp)

add_library(underpass_test_driver MODULE
  commands.cpp entry.cpp failures.cpp features.cpp journal.cpp shaders.cpp)
target_link_libraries(underpass_test_driver PRIVATE
  underpass_test_spirv_scan Vulkan::Headers ${CMAKE_DL_LIBS})
# Its tables outlive exit handlers and are never freed, so it must be loaded only once.
target_link_options(underpass_test_driver PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)

# Alone in its folder: older loaders take the order of layers from VK_LAYER_PATH.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/test_driver/VkLayer_underpass_test_driver.json
  INPUT ${CMAKE_CURRENT_SOURCE_DIR}/manifest.json.in)
