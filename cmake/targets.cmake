# Most of a file's cost is the headers and templates that it shares with its neighbours. So a target's files below each
# folder of the second level, such as src/control, are compiled together. Batches of at most 32 leave work for more cores.
function(skeg_batch_sources target)
  get_target_property(sources ${target} SOURCES)
  set(groups "")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path "${PROJECT_SOURCE_DIR}" "${source}")
    string(REGEX MATCH "^[^/]*/[^/]*" folder "${path}")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    list(APPEND groups ${group})
    list(APPEND files_of_${group} "${source}")
  endforeach()
  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    list(LENGTH files_of_${group} count)
    set(index 0)
    foreach(source IN LISTS files_of_${group})
      math(EXPR batch "${index} * ((${count} + 31) / 32) / ${count}")
      math(EXPR index "${index} + 1")
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}_${batch}")
    endforeach()
  endforeach()
  # GCC takes an included source file for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
endfunction()

# Settings for everything that this project compiles. None of them reaches a user's own targets.
function(skeg_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -ffunction-sections -fdata-sections)
  target_link_options(${target} PRIVATE LINKER:--gc-sections LINKER:--as-needed)
  if(SKEG_BATCH_SOURCES)
    skeg_batch_sources(${target})
  endif()
endfunction()

# A static library made of whole folders of src/.
function(skeg_add_library name)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} STATIC ${sources})
  skeg_configure(${name})
  target_include_directories(${name}
    PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" PRIVATE "${PROJECT_SOURCE_DIR}/src")
endfunction()

# A program made of every source file below a folder.
function(skeg_add_program name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_executable(${name} ${sources})
  skeg_configure(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()
