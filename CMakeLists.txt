cmake_minimum_required(VERSION 3.25)
project(Underpass VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(BUILD_TESTING "Build the tests, the examples and the benchmark" ON)
option(UNDERPASS_BUILD_EXAMPLES "Build the examples even without the tests" ${BUILD_TESTING})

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

# Headers are included by their path from the root; generated ones lie at the same path here.
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

add_subdirectory(ir)
add_subdirectory(passes)
add_subdirectory(layer)
add_subdirectory(tools)

if(UNDERPASS_BUILD_EXAMPLES OR BUILD_TESTING)
  add_subdirectory(examples)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
