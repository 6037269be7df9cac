add_dependencies(${name} widget-operator)
