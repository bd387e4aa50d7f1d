target_sources(underpass_layer PRIVATE recipes.cpp)
