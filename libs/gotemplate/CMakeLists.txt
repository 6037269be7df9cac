find_package(re2 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp functions/*.cpp)
add_library(skeg_gotemplate STATIC ${sources})
skeg_configure(skeg_gotemplate)
target_include_directories(skeg_gotemplate PUBLIC "${PROJECT_SOURCE_DIR}/libs")
target_link_libraries(skeg_gotemplate PUBLIC skeg_model PRIVATE OpenSSL::Crypto re2::re2)
