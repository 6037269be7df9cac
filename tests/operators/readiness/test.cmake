target_link_libraries(${name} PRIVATE skeg::bundles skeg_plans)
target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/operators")
