# What the layer and the command need. Tests, examples and benchmarks find their own packages.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(nlohmann_json REQUIRED)

include(${CMAKE_CURRENT_LIST_DIR}/Headers.cmake)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(xxhash_header_only INTERFACE)
target_include_directories(xxhash_header_only SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(xxhash_header_only INTERFACE XXH_INLINE_ALL)

# The build tree mirrors the installed one, so one manifest serves both.
set(UNDERPASS_MANIFEST_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/vulkan/explicit_layer.d)

if(UNDERPASS_BUILD_COMMAND OR BUILD_TESTING)
  # Distributions export SPIRV-Tools under either name.
  find_package(SPIRV-Tools REQUIRED)
  add_library(spirv_tools INTERFACE)
  target_link_libraries(spirv_tools INTERFACE
    $<IF:$<TARGET_EXISTS:SPIRV-Tools-static>,SPIRV-Tools-static,SPIRV-Tools>)

  # Older glslang packages name these dependencies without finding them.
  find_package(Threads REQUIRED)
  find_package(SPIRV-Tools-opt REQUIRED)
  find_package(SPIRV-Tools-link REQUIRED)
  find_package(glslang REQUIRED)
endif()

if(UNDERPASS_BUILD_COMMAND)
  find_package(fmt REQUIRED)
  find_package(CLI11 REQUIRED)

  # Through its C API, so the system's library serves any compiler and any SPIRV-Headers.
  find_package(spirv_cross_c_shared REQUIRED)
  # Another toolchain would put the system's folder in the run path, ahead of its own C++ runtime.
  get_target_property(spirv_cross_library spirv-cross-c-shared LOCATION)
  cmake_path(GET spirv_cross_library PARENT_PATH spirv_cross_folder)
  if(spirv_cross_folder MATCHES "^(/usr)?/lib/[^/]+-linux-[^/]+$")
    list(APPEND CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES ${spirv_cross_folder})
  endif()
endif()
