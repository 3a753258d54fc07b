# spv2gen_add_binary(NAME SOURCES file... DEVICES name... [OPTIONS option...])
#
# Adds a target that makes NAME.bin in the current binary folder: a zebin, or a fat archive for several devices.
# Several sources are linked. Set SPV2GEN to the command if it is not on the PATH.
find_program(SPV2GEN spv2gen REQUIRED)

function(spv2gen_add_binary name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEVICES;OPTIONS")
  if(NOT arg_SOURCES OR NOT arg_DEVICES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: spv2gen_add_binary(NAME SOURCES file... DEVICES name... [OPTIONS option...])")
  endif()
  list(JOIN arg_DEVICES "," devices)
  list(LENGTH arg_SOURCES count)
  if(count GREATER 1)
    list(APPEND arg_OPTIONS --link)
  endif()

  # This file changes with the compiler, and the command's own does not.
  file(REAL_PATH "${SPV2GEN}" command)
  cmake_path(GET command PARENT_PATH folder)
  file(GLOB build "${folder}/../bundle/build.txt")

  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.bin")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${SPV2GEN}" compile ${arg_SOURCES} --device "${devices}" -o "${output}" ${arg_OPTIONS}
    DEPENDS ${arg_SOURCES} ${build}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling SPIR-V to ${name}.bin"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${output}")
endfunction()
