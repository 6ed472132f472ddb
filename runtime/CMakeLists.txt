include(CheckCCompilerFlag)
include(CheckFunctionExists)

coinstr_drop_flags("${COINSTR_INSTRUMENTING_FLAGS}")
add_compile_options(-O2)
include_directories(. ..)

check_function_exists(_dl_find_object COINSTR_HAVE_DL_FIND_OBJECT)
if(NOT COINSTR_HAVE_DL_FIND_OBJECT)
  message(FATAL_ERROR "coinstr: the runtime needs glibc 2.35 or later.")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/boost_context/[^/]*$")

# nodelete: frames and threads point into the runtime after the last user's dlclose.
# now: a probe never waits for the dynamic linker.
add_library(coinstr_rt SHARED ${sources})
target_compile_options(coinstr_rt PRIVATE -ftls-model=initial-exec)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(coinstr_rt PRIVATE "LINKER:--version-script=${exports}"
  LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
# The name holds the version of the probes, so a program keeps the runtime that it was built for.
set_target_properties(coinstr_rt PROPERTIES LINK_DEPENDS "${exports}" OUTPUT_NAME coinstr_rt2)

# An archive can end up in libraries that are loaded and unloaded many times, which would use up
# the space for initial-exec variables. TLS descriptors are the next fastest, but on x86-64 glibc
# before 2.40 lets them clobber vector registers.
check_c_compiler_flag(-mtls-dialect=gnu2 COINSTR_HAVE_TLS_DIALECT_GNU2)
set(archive_options
  "$<$<BOOL:${COINSTR_HAVE_TLS_DIALECT_GNU2}>:-mtls-dialect=gnu2;-mgeneral-regs-only>")

add_library(coinstr_rt_static STATIC ${sources})
target_compile_options(coinstr_rt_static PRIVATE "${archive_options}")
set_target_properties(coinstr_rt_static PROPERTIES OUTPUT_NAME coinstr_rt)

file(GLOB sources CONFIGURE_DEPENDS frontends/boost_context/*.c)
add_library(coinstr_fibers STATIC ${sources})
target_compile_options(coinstr_fibers PRIVATE "${archive_options}")
