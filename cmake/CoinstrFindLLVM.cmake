# Finds the LLVM that the plugin is built for. A plugin loads only into a Clang of the same major
# version, so without LLVM_DIR the compiler decides if it is Clang, C++ before C.

set(COINSTR_LLVM_VERSIONS 19 22)

function(coinstr_refuse_llvm problem version)
  list(JOIN COINSTR_LLVM_VERSIONS " and " supported)
  if(NOT version IN_LIST COINSTR_LLVM_VERSIONS)
    list(GET COINSTR_LLVM_VERSIONS 0 version)
  endif()
  message(FATAL_ERROR "coinstr: ${problem}. It supports LLVM ${supported}. On Debian or Ubuntu:\n"
    "  apt install clang-${version} llvm-${version}-dev\n"
    "Then configure a new build directory with:\n"
    "  -DCMAKE_CXX_COMPILER=clang++-${version} "
    "-DLLVM_DIR=\"$(llvm-config-${version} --cmakedir)\"\n")
endfunction()

# Sets `result` to the CMake directory of an installed LLVM of one of `versions`, if there is one.
function(coinstr_locate_llvm result versions)
  file(REAL_PATH "${CMAKE_CXX_COMPILER}" compiler)
  cmake_path(GET compiler PARENT_PATH beside_compiler)
  foreach(version IN LISTS versions)
    unset(config)
    find_program(config NAMES llvm-config-${version} llvm-config HINTS "${beside_compiler}"
      NO_CACHE)
    if(config)
      execute_process(COMMAND "${config}" --version --cmakedir OUTPUT_VARIABLE answer)
      if(answer MATCHES "^${version}\\.[^\n]*\n([^\n]+)")
        set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
endfunction()

set(wanted ${COINSTR_LLVM_VERSIONS})
if(NOT LLVM_DIR)
  foreach(language C CXX)
    string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
    if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang" AND major IN_LIST COINSTR_LLVM_VERSIONS)
      set(wanted ${major})
    endif()
  endforeach()
  coinstr_locate_llvm(LLVM_DIR "${wanted}")
endif()
if(NOT EXISTS "${LLVM_DIR}/LLVMConfig.cmake")
  list(JOIN wanted " or " names)
  coinstr_refuse_llvm("the development files of LLVM ${names} were not found" "${wanted}")
endif()

# LLVM reports its optional libraries as missing, but the plugin links none of them.
set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
find_package(LLVM REQUIRED CONFIG PATHS "${LLVM_DIR}" NO_DEFAULT_PATH)
unset(CMAKE_MESSAGE_LOG_LEVEL)
if(NOT LLVM_VERSION_MAJOR IN_LIST COINSTR_LLVM_VERSIONS)
  coinstr_refuse_llvm("${LLVM_DIR} holds LLVM ${LLVM_VERSION_MAJOR}" "")
endif()
message(STATUS "coinstr: building for LLVM ${LLVM_PACKAGE_VERSION}")
