set(tables ${PROJECT_BINARY_DIR}/generated/layer/recipe/schema_tables.inc)
add_custom_command(OUTPUT ${tables}
  COMMAND Python3::Interpreter -B -m layer.recipe.generate_schema ${VULKAN_REGISTRY} ${tables}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS generate_schema.py ../vulkan/generate_tables.py ${VULKAN_REGISTRY}
  VERBATIM)

# The command reads recipes by the same tables.
add_library(underpass_recipe_schema STATIC schema.cpp ${tables})
target_link_libraries(underpass_recipe_schema PUBLIC Vulkan::Headers)

target_sources(underpass_layer PRIVATE deep_copy.cpp hooks.cpp ignored_state.cpp recipes.cpp)
target_link_libraries(underpass_layer PRIVATE underpass_recipe_schema nlohmann_json::nlohmann_json)
