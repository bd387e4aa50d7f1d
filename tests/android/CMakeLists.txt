# The layer with Android's platform file, whose symbols come before those of the Linux one. The test
# program stands in for bionic and for Android's loader.
add_library(underpass_android_layer MODULE
  ${PROJECT_SOURCE_DIR}/common/platform/android.cpp $<TARGET_OBJECTS:underpass_layer>)
target_include_directories(underpass_android_layer SYSTEM PRIVATE bionic)
target_link_libraries(underpass_android_layer PRIVATE underpass_common)
target_link_options(underpass_android_layer PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/layer/entry/exports.map LINKER:-z,nodelete)

add_executable(android_tests loader_test.cpp)
target_include_directories(android_tests SYSTEM PRIVATE bionic)
target_link_libraries(android_tests PRIVATE
  GTest::gtest_main underpass_headers ${VULKAN_LOADER} ${CMAKE_DL_LIBS})
target_compile_definitions(android_tests PRIVATE LAYER="$<TARGET_FILE:underpass_android_layer>")
set_target_properties(android_tests PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(android_tests underpass_android_layer underpass_test_driver)

set(environment
  VK_DRIVER_FILES=${LAVAPIPE_MANIFEST}
  VK_LOADER_LAYERS_DISABLE=~implicit~
  VK_LAYER_PATH=${PROJECT_BINARY_DIR}/test_driver
  VK_INSTANCE_LAYERS=VK_LAYER_UNDERPASS_test_driver
  UNDERPASS_TEST_PLAY=panvk-g610)
add_test(NAME android COMMAND android_tests)
set_tests_properties(android PROPERTIES TIMEOUT 120 ENVIRONMENT "${environment}")
