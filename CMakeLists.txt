cmake_minimum_required(VERSION 3.25)
project(Underpass VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(BUILD_TESTING "Build the tests, the examples and the benchmark" ON)
option(UNDERPASS_BUILD_COMMAND "Build the command, which all but the unit tests need" ON)
set(all_tests OFF)
if(BUILD_TESTING AND UNDERPASS_BUILD_COMMAND)
  set(all_tests ON)
endif()
option(UNDERPASS_BUILD_EXAMPLES "Build the examples even without the tests" ${all_tests})

# A 32-bit layer without the command shares no file with the 64-bit installation that it joins.
set(UNDERPASS_SUFFIX "")
if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND NOT UNDERPASS_BUILD_COMMAND)
  set(UNDERPASS_SUFFIX 32)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Vulkan structs are filled with designated initializers that leave most members zero.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 gives it falsely for "text" + std::string.
endif()
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  add_compile_definitions(_FILE_OFFSET_BITS=64)  # Or stat fails on a large inode number.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "86")
    add_compile_options(-msse2 -mfpmath=sse)  # x87 rounds folded constants differently.
  endif()
endif()

# Headers are included by their path from the root; generated ones lie at the same path here.
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/EmbedShaders.cmake)
include(cmake/Generate.cmake)

add_subdirectory(ir)
add_subdirectory(passes)
# In the tests, what follows mostly waits for drivers.
option(UNDERPASS_QUICK_BUILD "Optimize only the IR and the passes" OFF)
if(UNDERPASS_QUICK_BUILD)
  add_compile_options(-O0)
endif()
add_subdirectory(common)
add_subdirectory(layer)
if(UNDERPASS_BUILD_COMMAND)
  add_subdirectory(tools)
elseif(UNDERPASS_BUILD_EXAMPLES)
  add_subdirectory(tools/offscreen)
endif()

if(UNDERPASS_BUILD_EXAMPLES OR all_tests)
  add_subdirectory(examples)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(all_tests)
  add_subdirectory(bench)
endif()

include(cmake/PrecompiledHeaders.cmake)
include(cmake/Packages.cmake)
