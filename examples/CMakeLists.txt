# Their time goes into the driver, and full optimization would only slow the build.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O1>)

find_package(Vulkan REQUIRED)
find_package(PNG REQUIRED)
find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)

add_library(underpass_example_common STATIC
  common/device.cpp
  common/image.cpp
  common/instance.cpp
  common/mesh.cpp
  common/mesh_pipeline.cpp
  common/target.cpp)
target_link_libraries(underpass_example_common PUBLIC Vulkan::Vulkan fmt::fmt PRIVATE PNG::PNG)

# Compiles each shader to a list of words that "<its path from the root>.inc" includes.
function(underpass_embed_shaders target)
  foreach(shader IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH shader)
    cmake_path(RELATIVE_PATH shader BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
    set(output ${PROJECT_BINARY_DIR}/generated/${name}.inc)
    cmake_path(GET output PARENT_PATH folder)
    file(MAKE_DIRECTORY ${folder})
    cmake_path(GET shader PARENT_PATH source_folder)
    # glslang's own dependency files break on paths with spaces.
    file(GLOB includes ${source_folder}/*.glsl)
    add_custom_command(OUTPUT ${output}
      COMMAND ${GLSLANG_VALIDATOR} --quiet -V -x -o ${output} ${shader}
      DEPENDS ${shader} ${includes}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()

add_executable(underpass_cutaway cutaway/main.cpp cutaway/planet.cpp)
set_target_properties(underpass_cutaway PROPERTIES
  OUTPUT_NAME cutaway RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(underpass_cutaway PRIVATE underpass_example_common CLI11::CLI11)
underpass_embed_shaders(underpass_cutaway cutaway/planet.vert cutaway/planet.frag)

add_executable(underpass_sweep sweep/main.cpp)
set_target_properties(underpass_sweep PROPERTIES
  OUTPUT_NAME sweep RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(underpass_sweep PRIVATE
  underpass_example_common underpass_headers CLI11::CLI11)
underpass_embed_shaders(underpass_sweep sweep/knot.vert sweep/knot.frag)
