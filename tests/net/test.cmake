target_link_libraries(${name} PRIVATE PkgConfig::nghttp2 ZLIB::ZLIB ${CMAKE_DL_LIBS})
