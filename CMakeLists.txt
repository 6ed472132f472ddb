cmake_minimum_required(VERSION 3.25)
# GCC's build of the probes costs up to half as much again, so the default is LLVM_DIR's own Clang.
if(LLVM_DIR AND NOT CMAKE_C_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE AND "$ENV{CC}" STREQUAL ""
    AND EXISTS "${LLVM_DIR}/../../../bin/clang")
  get_filename_component(CMAKE_C_COMPILER "${LLVM_DIR}/../../../bin/clang" ABSOLUTE)
endif()
project(coinstr
  VERSION 0.2.0
  DESCRIPTION "Trace coroutines with one compiler flag"
  LANGUAGES C CXX)

option(COINSTR_BUILD_PLUGIN "Build the LLVM pass plugin" ON)
option(COINSTR_BUILD_COMMAND "Build the coinstr command" ${PROJECT_IS_TOP_LEVEL})
option(COINSTR_BUILD_TESTS "Set up the test suite" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(CoinstrFlags)
include(CoinstrFiberFlags)

if(COINSTR_BUILD_PLUGIN)
  include(CoinstrFindLLVM)
  add_subdirectory(plugin)
endif()
add_subdirectory(runtime)
if(COINSTR_BUILD_COMMAND)
  add_subdirectory(tools)
endif()
if(COINSTR_BUILD_PLUGIN)
  include(CoinstrPackage)
  if(PROJECT_IS_TOP_LEVEL)
    include(CoinstrDebian)
  endif()
endif()
if(COINSTR_BUILD_TESTS)
  add_subdirectory(test)
endif()
