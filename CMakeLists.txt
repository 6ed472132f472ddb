cmake_minimum_required(VERSION 3.25)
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
