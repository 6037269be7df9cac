target_link_libraries(${name} PRIVATE skeg_plans skeg_plans_package ZLIB::ZLIB)
add_dependencies(${name} kubectl-kudo skeg skeg-plans)
