target_sources(unit_tests PRIVATE
  colours_test.cpp
  geometry_test.cpp
  initializers_test.cpp
  invariance_test.cpp
  optimize_test.cpp
  replacements_test.cpp
  sign_analysis_test.cpp
  streams_test.cpp
  workarounds_test.cpp)
