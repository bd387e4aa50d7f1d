target_sources(underpass_passes PRIVATE
  colours.cpp
  empty_shader.cpp
  interface_vectors.cpp
  workarounds.cpp
  zero_variables.cpp)
