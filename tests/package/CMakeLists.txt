# The installed header must serve the system's Vulkan headers, however old.
find_package(VulkanHeaders REQUIRED)
add_test(NAME package
  COMMAND ${Python3_EXECUTABLE} -B -m tests.package.package_test
    --build ${PROJECT_BINARY_DIR} --cmake ${CMAKE_COMMAND} --cpack ${CMAKE_CPACK_COMMAND}
    --generator ${CMAKE_GENERATOR} --compiler ${CMAKE_C_COMPILER} --nm ${CMAKE_NM}
    --vulkan-headers ${VulkanHeaders_DIR} --vkcube ${VKCUBE} --xvfb ${XVFB}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(package PROPERTIES TIMEOUT 300
  ENVIRONMENT VK_DRIVER_FILES=${LAVAPIPE_MANIFEST})
