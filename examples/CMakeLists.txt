# Their time goes into the driver, and full optimization would only slow the build.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O1>)

find_package(Vulkan REQUIRED)
find_package(PNG REQUIRED)

add_library(underpass_example_common STATIC
  common/device.cpp
  common/image.cpp
  common/instance.cpp
  common/mesh.cpp
  common/mesh_pipeline.cpp
  common/target.cpp)
target_link_libraries(underpass_example_common PUBLIC Vulkan::Vulkan fmt::fmt PRIVATE PNG::PNG)

add_library(underpass_example_comparison STATIC common/comparison.cpp)
target_link_libraries(underpass_example_comparison
  PUBLIC underpass_example_common PRIVATE CLI11::CLI11)

add_executable(underpass_cutaway cutaway/main.cpp cutaway/planet.cpp)
set_target_properties(underpass_cutaway PROPERTIES
  OUTPUT_NAME cutaway RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(underpass_cutaway PRIVATE underpass_example_comparison)
underpass_embed_shaders(underpass_cutaway cutaway/planet.vert cutaway/planet.frag)

add_executable(underpass_fur fur/creature.cpp fur/main.cpp)
set_target_properties(underpass_fur PROPERTIES
  OUTPUT_NAME fur RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(underpass_fur PRIVATE underpass_example_comparison)
underpass_embed_shaders(underpass_fur fur/creature.vert fur/fur.frag fur/fur.geom fur/skin.frag)

add_executable(underpass_sweep sweep/main.cpp)
set_target_properties(underpass_sweep PROPERTIES
  OUTPUT_NAME sweep RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(underpass_sweep PRIVATE
  underpass_example_common underpass_headers CLI11::CLI11)
underpass_embed_shaders(underpass_sweep sweep/knot.vert sweep/knot.frag)
