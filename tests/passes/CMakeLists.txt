file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(unit_tests PRIVATE ${sources})
