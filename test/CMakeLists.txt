if(NOT (COINSTR_BUILD_PLUGIN AND COINSTR_BUILD_COMMAND AND CMAKE_C_COMPILER_ID STREQUAL "Clang"))
  message(FATAL_ERROR "coinstr: the tests need the plugin, the command, and Clang as the C "
    "compiler. `./dev test` sets all of that up.")
endif()
find_package(Python3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_path(LIT_PACKAGE_DIR lit/main.py REQUIRED NO_DEFAULT_PATH
  PATHS "${LLVM_INSTALL_PREFIX}/utils/lit" "${LLVM_INSTALL_PREFIX}/build/utils/lit"
    "${Python3_SITELIB}")

add_custom_target(test-programs)

# Makes folder/name.c the target folder-name, and the program of that name in bin/.
function(coinstr_add_test_programs folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${folder}-${name} EXCLUDE_FROM_ALL "${source}")
    target_include_directories(${folder}-${name} PRIVATE support .. ../runtime)
    target_compile_options(${folder}-${name} PRIVATE -Wno-missing-prototypes)
    target_link_libraries(${folder}-${name} PRIVATE ${arg_LINK})
    add_dependencies(test-programs ${folder}-${name})
  endforeach()
endfunction()

coinstr_add_test_programs(unit LINK coinstr_tools coinstr_rt_static PkgConfig::CMOCKA)
coinstr_add_test_programs(fuzz LINK "$<LINK_LIBRARY:WHOLE_ARCHIVE,coinstr_tools_fuzzed>"
  -fsanitize=fuzzer)
coinstr_add_test_programs(programs LINK coinstr_tools)

list(JOIN COINSTR_FIBERS_LINK_FLAGS " " fibers_link_flags)
configure_file(lit.in "${PROJECT_BINARY_DIR}/lit" @ONLY)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/site.json" @ONLY CONTENT [[
{
  "llvm_version": @LLVM_VERSION_MAJOR@,
  "llvm_bin": "@LLVM_TOOLS_BINARY_DIR@",
  "fibers_link_flags": "@fibers_link_flags@"
}
]])
