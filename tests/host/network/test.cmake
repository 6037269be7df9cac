add_dependencies(${name} widget-operator)
target_link_libraries(${name} PRIVATE ZLIB::ZLIB)
