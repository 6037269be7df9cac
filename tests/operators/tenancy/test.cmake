add_dependencies(${name} skeg-bundles skeg-plans)
