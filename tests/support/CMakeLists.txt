add_subdirectory(test_driver)

add_library(underpass_test_shaders STATIC shader_tools.cpp)
target_link_libraries(underpass_test_shaders PRIVATE
  glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits spirv_tools)

# The loader, lavapipe and validation come from the toolchain that CMAKE_PREFIX_PATH picks.
set(UNDERPASS_MESA_PREFIX "" CACHE PATH "Test on the lavapipe and validation layer of this prefix")
find_package(PNG REQUIRED)
find_library(VULKAN_LOADER vulkan REQUIRED)
unset(LAVAPIPE_MANIFEST CACHE)
unset(VALIDATION_FOLDER CACHE)
find_file(LAVAPIPE_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
  HINTS ${UNDERPASS_MESA_PREFIX} PATH_SUFFIXES share/vulkan/icd.d REQUIRED)
find_path(VALIDATION_FOLDER VkLayer_khronos_validation.json
  HINTS ${UNDERPASS_MESA_PREFIX} PATH_SUFFIXES share/vulkan/explicit_layer.d REQUIRED)
find_file(SWIFTSHADER_MANIFEST vk_swiftshader_icd.json
  PATH_SUFFIXES share/vulkan/icd.d lib/chromium REQUIRED)

# Debian 12's has Vulkan 1.3, without shader objects and their like, and an old validation layer.
file(READ ${LAVAPIPE_MANIFEST} manifest)
string(JSON lavapipe_version GET "${manifest}" ICD api_version)
# In a header, so that another Mesa needs few files compiled again.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/tests/support/mesa.h CONTENT "#pragma once
#define LAVAPIPE_MANIFEST \"${LAVAPIPE_MANIFEST}\"
#define VALIDATION_FOLDER \"${VALIDATION_FOLDER}\"
#define LAVAPIPE_IS_CURRENT() $<VERSION_GREATER_EQUAL:${lavapipe_version},1.4>
")

# Gives a test program its main function, and everything to open devices and draw scenes.
add_library(underpass_test_harness STATIC
  compare.cpp device.cpp instance.cpp libraries.cpp main.cpp pipeline.cpp process.cpp programs.cpp
  renderer.cpp selection.cpp shader_objects.cpp shapes.cpp)
target_link_libraries(underpass_test_harness
  PUBLIC underpass_test_shaders underpass_test_spirv_scan GTest::gtest underpass_headers
    ${VULKAN_LOADER}
  PRIVATE PNG::PNG ${CMAKE_DL_LIBS})
target_compile_definitions(underpass_test_harness PUBLIC
  UNDERPASS_COMMAND="$<TARGET_FILE:underpass>"
  PRIVATE
  SWIFTSHADER_MANIFEST="${SWIFTSHADER_MANIFEST}"
  LAYER_FOLDER="${UNDERPASS_MANIFEST_DIR}"
  TEST_DRIVER_FOLDER="${PROJECT_BINARY_DIR}/test_driver"
  TEST_DRIVER_LIBRARY="$<TARGET_FILE:underpass_test_driver>"
  PROFILE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/test_driver/profiles"
  NEEDS_FILE="${PROJECT_SOURCE_DIR}/tests/render/needs.txt"
  FAILURE_FOLDER="${PROJECT_BINARY_DIR}/failed_pictures")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/failed_pictures)
add_dependencies(underpass_test_harness underpass underpass_layer underpass_test_driver)

# glslang is built without the type information that this check of UBSan's needs.
set_source_files_properties(shader_tools.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
