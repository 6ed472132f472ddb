# The plugin takes LLVM's symbols, and its C++ library, from the compiler that loads it.
coinstr_drop_flags(
  "${COINSTR_INSTRUMENTING_FLAGS}|-stdlib=|-D_GLIBCXX_|-Wl,--no-undefined|-Wl,-z,defs")
# CMake learned these with the dropped flags in force, so they can name a sanitizer's runtime.
set(CMAKE_C_IMPLICIT_LINK_LIBRARIES "")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(coinstr_plugin MODULE ${sources})
set_target_properties(coinstr_plugin PROPERTIES OUTPUT_NAME coinstr)
target_include_directories(coinstr_plugin PRIVATE . ..)
target_include_directories(coinstr_plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
separate_arguments(definitions UNIX_COMMAND "${LLVM_DEFINITIONS}")
target_compile_definitions(coinstr_plugin PRIVATE ${definitions})
target_compile_options(coinstr_plugin PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;$<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>>")
