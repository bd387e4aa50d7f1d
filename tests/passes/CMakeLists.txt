target_sources(unit_tests PRIVATE optimize_test.cpp sign_analysis_test.cpp)
