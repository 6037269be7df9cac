# Each folder is built on skeg's public headers alone.
add_subdirectory(bundles)
add_subdirectory(plans/api)
add_subdirectory(plans/cli)
add_subdirectory(plans/controller)
add_subdirectory(plans/package)
add_subdirectory(tenancy)
