# The other files here need DXVK or Wine, so scripts/clients-install builds them.
add_test(NAME clients.comparison
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/comparison_test.py)
