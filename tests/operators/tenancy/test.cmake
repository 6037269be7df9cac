add_dependencies(${name} skeg-bundles skeg-plans)
target_link_libraries(${name} PRIVATE skeg_tenancy)
