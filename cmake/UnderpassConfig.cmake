# Read by find_package(Underpass). Provides Underpass::headers.
include(CMakeFindDependencyMacro)
# The project may have the target already, from find_package(Vulkan) or its own copy.
if(NOT TARGET Vulkan::Headers)
  find_dependency(VulkanHeaders)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/UnderpassTargets.cmake)
