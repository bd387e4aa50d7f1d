# The time goes into what is measured, and full optimization here would only slow the build.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O1>)

find_package(SPIRV-Tools-opt REQUIRED)

add_library(underpass_bench_measure OBJECT measure.cpp)

add_executable(underpass_bench_spirv jobs.cpp modules.cpp spirv_main.cpp)
target_link_libraries(underpass_bench_spirv PRIVATE
  underpass_bench_measure underpass_passes SPIRV-Tools-opt spirv_tools)

add_executable(underpass_bench_vulkan
  count_rows.cpp
  descriptor_rows.cpp
  draw_rows.cpp
  feature_scenes.cpp
  pipeline_rows.cpp
  recording_rows.cpp
  shaders.cpp
  side.cpp
  stage_rows.cpp
  stage_scenes.cpp
  start_rows.cpp
  texture_rows.cpp
  vulkan_main.cpp)
target_link_libraries(underpass_bench_vulkan PRIVATE
  underpass_bench_measure underpass_example_common ${CMAKE_DL_LIBS})
target_compile_definitions(underpass_bench_vulkan PRIVATE
  SWIFTSHADER_MANIFEST="${SWIFTSHADER_MANIFEST}"
  TEST_DRIVER_FOLDER="${PROJECT_BINARY_DIR}/test_driver"
  TEST_DRIVER_LIBRARY="$<TARGET_FILE:underpass_test_driver>")
add_dependencies(underpass_bench_vulkan underpass_test_driver)
underpass_embed_shaders(underpass_bench_vulkan
  shaders/clipped.vert shaders/flat.frag shaders/lit.frag shaders/skinned.vert shaders/tiny.vert
  shaders/copy.geom shaders/loop.geom shaders/plain.vert shaders/sprite.geom shaders/tinted.frag
  shaders/ground.tesc shaders/ground.tese shaders/captured.vert shaders/views.geom)
