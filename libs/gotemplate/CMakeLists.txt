find_package(re2 CONFIG REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

file(GLOB sources CONFIGURE_DEPENDS *.cpp functions/*.cpp)
add_library(skeg_gotemplate STATIC ${sources})
skeg_configure(skeg_gotemplate)
target_include_directories(skeg_gotemplate PUBLIC "${PROJECT_SOURCE_DIR}/libs" PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(skeg_gotemplate PUBLIC skeg_model PRIVATE OpenSSL::Crypto PkgConfig::utf8proc re2::re2)
