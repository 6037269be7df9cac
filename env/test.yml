# Added to the build environment for the tests and the linters.
channels: [conda-forge, nodefaults]
dependencies:
  - clangxx=22 # the errors for mistakes in types are tested with both compilers
  - libopentelemetry-cpp=1.27 # for the optional skeg::tracing
