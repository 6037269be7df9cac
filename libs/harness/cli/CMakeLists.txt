# The harness's command line, which `skeg` and `kubectl-kudo` share.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(skeg_harness_cli STATIC ${sources})
skeg_configure(skeg_harness_cli)
target_include_directories(skeg_harness_cli PUBLIC "${PROJECT_SOURCE_DIR}/libs")
target_link_libraries(skeg_harness_cli PUBLIC CLI11::CLI11 PRIVATE skeg_harness)
