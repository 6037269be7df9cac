skeg_add_program(talker-operator host/logs/talker skeg::skeg)
set_target_properties(talker-operator PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(${name} PRIVATE TALKER_OPERATOR="$<TARGET_FILE:talker-operator>")
add_dependencies(${name} talker-operator)
