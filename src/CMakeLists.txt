# Types and codecs link no network code, so the generator of the built-in types needs only this.
skeg_add_library(skeg_model support model)
target_include_directories(skeg_model SYSTEM PUBLIC "$<BUILD_INTERFACE:${SKEG_BOOST_PFR_INCLUDE_DIR}>")
target_link_libraries(skeg_model
  PUBLIC magic_enum::magic_enum nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE OpenSSL::Crypto simdjson::simdjson PkgConfig::yaml)

# The generated tables are many small files of data, constructors and destructors. Sharing their parsed headers and
# optimising them less saves a third of their build time. Each stays its own object, linked only if its group is used,
# except in the unoptimised presets, whose programs nobody ships.
file(GLOB table_sources CONFIGURE_DEPENDS k8s/*.cpp)
add_library(skeg_tables OBJECT ${table_sources})
skeg_configure(skeg_tables)
target_link_libraries(skeg_tables PRIVATE skeg_model)
target_compile_options(skeg_tables PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
if(NOT SKEG_PRECOMPILED_DIR)
  set_target_properties(skeg_tables PROPERTIES UNITY_BUILD OFF)
  target_precompile_headers(skeg_tables PRIVATE <skeg/model/conditions.hpp> <skeg/model/meta.hpp>)
endif()

skeg_add_library(skeg_client net client cache)
target_sources(skeg_client PRIVATE $<TARGET_OBJECTS:skeg_tables>)
target_link_libraries(skeg_client
  PUBLIC skeg_model
  PRIVATE OpenSSL::SSL PkgConfig::nghttp2 ZLIB::ZLIB zstd::libzstd_shared)
add_library(skeg::client ALIAS skeg_client)
if(SKEG_CLIENT_ONLY)
  return()
endif()

skeg_add_library(skeg_operator control host)
target_link_libraries(skeg_operator
  PUBLIC skeg_client
  PRIVATE CLI11::CLI11 OpenSSL::SSL PkgConfig::prometheus ZLIB::ZLIB)
set(page host/observe/debug/page)
skeg_embed(${page}.cpp ${page}.html ${page}.css ${page}.js)
set(chart host/manifests/chart)
skeg_embed(${chart}.cpp ${chart}/_helpers.tpl ${chart}/crds.tpl ${chart}/operator.tpl)
add_library(skeg::skeg ALIAS skeg_operator)

if(opentelemetry-cpp_FOUND)
  skeg_add_library(skeg_tracing tracing)
  target_link_libraries(skeg_tracing
    PUBLIC skeg_operator
    PRIVATE opentelemetry-cpp::trace opentelemetry-cpp::otlp_http_exporter)
  add_library(skeg::tracing ALIAS skeg_tracing)
endif()

skeg_add_library(skeg_testing testing)
target_link_libraries(skeg_testing PUBLIC skeg_operator PRIVATE ZLIB::ZLIB)
# The last place to look for the control plane, so that programs run as they are.
find_path(SKEG_ASSETS_DIR kube-apiserver PATH_SUFFIXES bin)
set_source_files_properties(testing/assets.cpp PROPERTIES
  COMPILE_DEFINITIONS "SKEG_ASSETS_DIR=\"$<$<BOOL:${SKEG_ASSETS_DIR}>:${SKEG_ASSETS_DIR}>\"")
add_library(skeg::testing ALIAS skeg_testing)
