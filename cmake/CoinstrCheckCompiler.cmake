# Stops a configuration that instruments a target with a compiler that cannot load the plugin.

# Checks once the whole project is read. Targets that do not use coinstr may have any compiler.
function(coinstr_check_compilers_later llvm_version)
  get_property(scheduled GLOBAL PROPERTY COINSTR_LLVM_VERSION SET)
  if(NOT scheduled)
    set_property(GLOBAL PROPERTY COINSTR_LLVM_VERSION ${llvm_version})
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
      CALL _coinstr_check_directory "${CMAKE_SOURCE_DIR}")
  endif()
endfunction()

function(_coinstr_check_directory directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    _coinstr_check_target(${target} "${directory}")
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _coinstr_check_directory("${child}")
  endforeach()
endfunction()

# Sets `result` to all that `target` links, directly or through its libraries' interfaces.
function(_coinstr_linked_libraries result target)
  get_property(pending TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(linked "")
  while(NOT "${pending}" STREQUAL "")
    list(POP_FRONT pending library)
    if(TARGET "${library}" AND NOT library IN_LIST linked)
      get_property(inherited TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND pending ${inherited})
    endif()
    list(APPEND linked "${library}")
  endwhile()
  set(${result} "${linked}" PARENT_SCOPE)
endfunction()

function(_coinstr_check_target target directory)
  _coinstr_linked_libraries(linked ${target})
  if(NOT (coinstr::coinstr IN_LIST linked OR coinstr::fibers IN_LIST linked))
    return()
  endif()
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  set(has_cxx OFF)
  if("${sources};" MATCHES "\\.(C|cc|cpp|cxx|c\\+\\+|cppm|ixx)[;>]")
    set(has_cxx ON)
    _coinstr_check_compiler(${target} "${directory}" CXX clang++)
  endif()
  # Beside C++, a C file matters only if it can switch fibers.
  if("${sources};" MATCHES "\\.c[;>]" AND (NOT has_cxx OR coinstr::fibers IN_LIST linked))
    _coinstr_check_compiler(${target} "${directory}" C clang)
  endif()
endfunction()

function(_coinstr_check_compiler target directory language driver)
  get_property(wanted GLOBAL PROPERTY COINSTR_LLVM_VERSION)
  get_directory_property(id DIRECTORY "${directory}" DEFINITION CMAKE_${language}_COMPILER_ID)
  get_directory_property(version DIRECTORY "${directory}"
    DEFINITION CMAKE_${language}_COMPILER_VERSION)
  if(NOT id OR (id STREQUAL "Clang" AND version MATCHES "^${wanted}\\."))
    return()
  endif()
  string(CONCAT advice "coinstr: ${target} is compiled by ${id} ${version}, but this coinstr is a "
    "plugin for Clang ${wanted}. Configure a new build directory with\n"
    "  -DCMAKE_${language}_COMPILER=${driver}-${wanted}\n")
  if(id STREQUAL "Clang")
    string(REGEX MATCH "^[0-9]+" major "${version}")
    string(APPEND advice "or use a coinstr that was built for your Clang, with\n"
      "  -DLLVM_DIR=\"$(llvm-config-${major} --cmakedir)\"\n")
  endif()
  message(FATAL_ERROR "${advice}")
endfunction()
