# The header for applications.
add_library(underpass_headers INTERFACE)
add_library(Underpass::headers ALIAS underpass_headers)
set_target_properties(underpass_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(underpass_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(underpass_headers INTERFACE Vulkan::Headers)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/platform/[^/]*$")
add_library(underpass_common STATIC ${sources})
if(CMAKE_SYSTEM_NAME STREQUAL Android)
  target_sources(underpass_common PRIVATE platform/android.cpp)
  target_link_libraries(underpass_common PUBLIC log)
else()
  target_sources(underpass_common PRIVATE platform/linux.cpp)
endif()
target_link_libraries(underpass_common PUBLIC underpass_headers underpass_passes)
