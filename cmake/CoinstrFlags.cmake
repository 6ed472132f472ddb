# How coinstr's own code is compiled.

# Removes the flags that match `pattern` from all that the current directory inherits.
function(coinstr_drop_flags pattern)
  foreach(kind C CXX EXE_LINKER SHARED_LINKER MODULE_LINKER)
    foreach(config "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
      string(JOIN _ name CMAKE_${kind}_FLAGS ${config})
      string(TOUPPER ${name} name)
      string(REGEX REPLACE " (${pattern})[^ ]*" "" flags " ${${name}}")
      set(${name} "${flags}" PARENT_SCOPE)
    endforeach()
  endforeach()
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF PARENT_SCOPE)
endfunction()

# A sanitized plugin does not load into Clang. A runtime that is instrumented, or inlined into a
# coroutine by LTO, changes the traced program or reads another thread's state.
set(COINSTR_INSTRUMENTING_FLAGS
  "-flto|-fwhole-program|-f(no-)?sanitize|-fprofile|-fcoverage|-ftest-coverage|--coverage|-pg"
  "-finstrument-function|-fxray|-fpass-plugin|-shared-libs?[a]?san")
list(JOIN COINSTR_INSTRUMENTING_FLAGS "|" COINSTR_INSTRUMENTING_FLAGS)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The type of build" FORCE)
  endif()
  add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wimplicit-fallthrough
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
else()
  # What a parent project sets for its own code is not meant for ours.
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS ""
    INCLUDE_DIRECTORIES "" LINK_OPTIONS "" LINK_LIBRARIES "")
  coinstr_drop_flags("-Werror|-pedantic|-static")
  add_compile_options(-O2)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_C_CLANG_TIDY "")
  set(CMAKE_CXX_CLANG_TIDY "")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_GNU_SOURCE COINSTR_VERSION="${PROJECT_VERSION}")

# The build tree has the shape of an installation.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
