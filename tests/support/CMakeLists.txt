add_subdirectory(test_driver)

# Older glslang packages name these dependencies without finding them.
find_package(Threads REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(SPIRV-Tools-link REQUIRED)
find_package(glslang REQUIRED)

add_library(underpass_test_shaders STATIC shader_tools.cpp)
target_link_libraries(underpass_test_shaders PRIVATE
  glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits spirv_tools)
