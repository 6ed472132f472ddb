find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(COINSTR_LIBS IMPORTED_TARGET GLOBAL
    gio-unix-2.0 json-c libprotobuf-c zlib libdw ncursesw)
endif()
find_program(PROTOC_C protoc-c)
find_program(GLIB_COMPILE_RESOURCES glib-compile-resources)
if(NOT (COINSTR_LIBS_FOUND AND PROTOC_C AND GLIB_COMPILE_RESOURCES))
  message(FATAL_ERROR "coinstr: some of what the command needs is missing. On Debian or Ubuntu:\n"
    "  apt install pkgconf libglib2.0-dev libjson-c-dev libprotobuf-c-dev protobuf-c-compiler "
    "zlib1g-dev libdw-dev libncurses-dev\n"
    "Or build only the plugin and the runtime, with -DCOINSTR_BUILD_COMMAND=OFF.")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/main.c")

# dir/name.proto becomes "dir/name.pb-c.h".
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.proto)
set(generated "")
foreach(schema IN LISTS schemas)
  string(REGEX REPLACE "proto$" "pb-c" stem "${CMAKE_CURRENT_BINARY_DIR}/${schema}")
  add_custom_command(OUTPUT "${stem}.c" "${stem}.h"
    COMMAND "${PROTOC_C}" "--c_out=${CMAKE_CURRENT_BINARY_DIR}" "${schema}"
    DEPENDS "${schema}" WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
  list(APPEND generated "${stem}.c")
endforeach()

# dir/name.html becomes the resource "/dir/name.html" of coinstr_assets_get_resource().
file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.html *.css *.js)
list(JOIN assets "</file><file>" files)
set(stem "${CMAKE_CURRENT_BINARY_DIR}/assets")
file(CONFIGURE OUTPUT "${stem}.xml"
  CONTENT "<gresources><gresource><file>${files}</file></gresource></gresources>")
add_custom_command(OUTPUT "${stem}.c" "${stem}.h"
  COMMAND "${GLIB_COMPILE_RESOURCES}" --generate --c-name=coinstr_assets "--target=${stem}.c"
    "${stem}.xml"
  COMMAND "${GLIB_COMPILE_RESOURCES}" --generate --c-name=coinstr_assets "--target=${stem}.h"
    "${stem}.xml"
  DEPENDS "${stem}.xml" ${assets} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
list(APPEND generated "${stem}.c")

set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -w)
add_custom_target(coinstr_generated DEPENDS ${generated})

function(coinstr_add_tools_library name)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources} ${generated})
  add_dependencies(${name} coinstr_generated)
  target_include_directories(${name} PUBLIC . ..)
  target_include_directories(${name} SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${name} PUBLIC PkgConfig::COINSTR_LIBS m stdc++)
endfunction()

coinstr_add_tools_library(coinstr_tools)
add_executable(coinstr_command main.c)
set_target_properties(coinstr_command PROPERTIES OUTPUT_NAME coinstr)
# Subcommands register themselves, so nothing refers to their objects.
target_link_libraries(coinstr_command PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,coinstr_tools>")
install(TARGETS coinstr_command DESTINATION bin)
install(FILES ../docs/coinstr.1 DESTINATION share/man/man1)
install(FILES coinstr.bash DESTINATION share/bash-completion/completions RENAME coinstr)

if(COINSTR_BUILD_TESTS)
  coinstr_add_tools_library(coinstr_tools_fuzzed)
  set(checks -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  target_compile_options(coinstr_tools_fuzzed PUBLIC -O1 ${checks})
  target_link_options(coinstr_tools_fuzzed PUBLIC ${checks})
endif()
