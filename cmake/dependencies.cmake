find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(magic_enum CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(zstd CONFIG REQUIRED)

# Only for skeg::tracing.
find_package(opentelemetry-cpp CONFIG QUIET COMPONENTS sdk exporters_otlp_http)

find_package(PkgConfig REQUIRED)
pkg_check_modules(nghttp2 REQUIRED IMPORTED_TARGET libnghttp2>=1.60)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)

# PFR, Asio and Beast are header-only, and header-only installs of Boost carry no CMake package.
find_path(SKEG_BOOST_PFR_INCLUDE_DIR boost/pfr/core_name.hpp REQUIRED)
