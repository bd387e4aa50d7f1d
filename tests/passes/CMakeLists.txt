target_sources(unit_tests PRIVATE geometry_test.cpp optimize_test.cpp sign_analysis_test.cpp)
