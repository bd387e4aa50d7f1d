file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(underpass_passes STATIC ${sources})
target_link_libraries(underpass_passes PUBLIC underpass_ir)
