file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(skeg_plans STATIC ${sources})
skeg_configure(skeg_plans)
target_link_libraries(skeg_plans PUBLIC skeg_plans_api)

add_executable(skeg-plans "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
skeg_configure(skeg-plans)
target_link_libraries(skeg-plans PRIVATE skeg_plans)
