find_package(GTest REQUIRED)
include(GoogleTest)

# Test code waits on drivers and tools; optimizing it would only slow the build.
add_compile_options(-O0)

add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(passes)
add_subdirectory(fuzz)
add_subdirectory(tools)
add_subdirectory(layer)
add_subdirectory(render)
add_subdirectory(apps)
add_subdirectory(inspect)
add_subdirectory(launch)
add_subdirectory(replay)
