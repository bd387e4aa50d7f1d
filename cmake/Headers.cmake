# The layer hides what is newer than its Vulkan and SPIR-V headers, so every build needs current
# ones: 1.4.309 or newer. Headers only describe an ABI, and the newest work on any system.

# The generators must read the registry that belongs to the headers.
function(find_registry folder)
  find_file(registry vk.xml PATHS ${folder}/.. PATH_SUFFIXES share/vulkan/registry registry
    NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  set(VULKAN_REGISTRY ${registry} PARENT_SCOPE)
endfunction()

function(is_current_vulkan result folder)
  find_registry(${folder})
  file(STRINGS ${folder}/vulkan/vulkan_core.h line REGEX "^#define VK_HEADER_VERSION ")
  string(REGEX MATCH "[0-9]+" version "${line}")
  if(NOT VULKAN_REGISTRY OR NOT version GREATER_EQUAL 309)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# These carry no release number, so look for an instruction that came with 1.4.309.
function(is_current_spirv result folder)
  file(STRINGS ${folder}/spirv/unified1/spirv.hpp lines REGEX "OpCooperativeVectorLoadNV")
  if(NOT lines)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets <name>_INCLUDE_DIR to the system's headers, or Debian 13's, or those of Khronos's archive.
function(underpass_find_headers name header is_current debian_package url sha256)
  set(fetched ${PROJECT_BINARY_DIR}/headers/${name})
  # The search takes place only while there is no folder.
  macro(look)
    find_path(folder ${header} PATHS ${fetched}/usr ${fetched} PATH_SUFFIXES include
      VALIDATOR ${is_current} NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  endmacro()
  find_path(folder ${header} HINTS ENV VULKAN_SDK PATH_SUFFIXES include
    VALIDATOR ${is_current} NO_CACHE)
  look()
  if(NOT folder)
    message(STATUS "The system's ${name} headers are older than 1.4.309: fetching newer ones")
    file(REMOVE_RECURSE ${fetched})
    execute_process(
      COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-debian trixie ${fetched} ${debian_package}
      OUTPUT_QUIET ERROR_VARIABLE apt_error)
    look()
  endif()
  if(NOT folder)
    set(archive ${fetched}.tar.gz)
    file(DOWNLOAD ${url} ${archive} STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60)
    file(SHA256 ${archive} got)
    if(NOT got STREQUAL sha256)
      list(GET status 1 download_error)
      message(FATAL_ERROR "No ${name} headers of release 1.4.309 or newer were found. Install them, "
        "and put their prefix in CMAKE_PREFIX_PATH.\nWith apt: ${apt_error}\n"
        "From ${url}: ${download_error}, with SHA-256 ${got} in place of ${sha256}")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${fetched}.unpacked)
    file(GLOB top ${fetched}.unpacked/*)
    file(REMOVE_RECURSE ${fetched})
    file(RENAME ${top} ${fetched})
    look()
  endif()
  get_filename_component(folder ${folder} ABSOLUTE)
  set(${name}_INCLUDE_DIR ${folder} PARENT_SCOPE)
endfunction()

set(khronos https://github.com/KhronosGroup)
underpass_find_headers(VULKAN vulkan/vulkan_core.h is_current_vulkan libvulkan-dev
  ${khronos}/Vulkan-Headers/archive/refs/tags/vulkan-sdk-1.4.341.0.tar.gz
  d73bc5036b6556b741f6985ff600ca720308c5f2850e4a43ceb498bd3de069e7)
underpass_find_headers(SPIRV spirv/unified1/spirv.hpp is_current_spirv spirv-headers
  ${khronos}/SPIRV-Headers/archive/refs/tags/vulkan-sdk-1.4.350.0.tar.gz
  9905d9341f20388adb852c77dd982f2c4d539fd68e6c1f1bcebf034715f2d1d5)

# For every target, so that none finds older ones beside another library's headers.
include_directories(SYSTEM ${VULKAN_INCLUDE_DIR} ${SPIRV_INCLUDE_DIR})
# The installed header's package names this target.
add_library(Vulkan::Headers INTERFACE IMPORTED)

find_registry(${VULKAN_INCLUDE_DIR})
file(READ ${VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h header)
string(REGEX MATCH "VK_HEADER_VERSION ([0-9]+)[^(]*\\(0, ([0-9]+), ([0-9]+)," header "${header}")
set(VULKAN_HEADERS_VERSION ${CMAKE_MATCH_2}.${CMAKE_MATCH_3}.${CMAKE_MATCH_1})
set(SPIRV_GRAMMAR_DIR ${SPIRV_INCLUDE_DIR}/spirv/unified1)
