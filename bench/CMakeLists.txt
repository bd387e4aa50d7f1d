find_package(SPIRV-Tools-opt REQUIRED)

add_executable(underpass_bench round_trip.cpp)
target_link_libraries(underpass_bench PRIVATE underpass_ir SPIRV-Tools-opt spirv_tools)
