# An application's project, which package_test.py builds against each unpacked package.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES C)

find_package(Underpass REQUIRED)
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE Underpass::headers)
