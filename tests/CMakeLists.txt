find_package(GTest REQUIRED)
include(GoogleTest)

# Test code waits on drivers and tools; optimizing it would only slow the build.
add_compile_options(-O0)

if(UNDERPASS_BUILD_COMMAND)
  add_subdirectory(support)
else()
  # The rest of support/ needs drivers, which a cross build does not have.
  add_library(underpass_test_shaders STATIC support/shader_tools.cpp)
  target_link_libraries(underpass_test_shaders PRIVATE
    glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits spirv_tools)
endif()
add_subdirectory(ir)
add_subdirectory(passes)
add_subdirectory(fuzz)
if(NOT UNDERPASS_BUILD_COMMAND)
  return()
endif()

add_subdirectory(tools)
add_subdirectory(layer)
add_subdirectory(android)
add_subdirectory(render)
add_subdirectory(apps)
add_subdirectory(clients)
add_subdirectory(inspect)
add_subdirectory(launch)
add_subdirectory(replay)
add_subdirectory(released)
add_subdirectory(package)
