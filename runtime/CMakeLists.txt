coinstr_drop_flags("${COINSTR_INSTRUMENTING_FLAGS}")
add_compile_options(-O2)
include_directories(.)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(coinstr_rt_objects OBJECT ${sources})
add_library(coinstr_rt_static STATIC $<TARGET_OBJECTS:coinstr_rt_objects>)
add_library(coinstr_rt SHARED $<TARGET_OBJECTS:coinstr_rt_objects>)
set_target_properties(coinstr_rt_static PROPERTIES OUTPUT_NAME coinstr_rt)

# nodelete: frames and threads point into the runtime after the last user's dlclose.
# now: a probe never waits for the dynamic linker.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(coinstr_rt PRIVATE "LINKER:--version-script=${exports}"
  LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
set_target_properties(coinstr_rt PROPERTIES LINK_DEPENDS "${exports}")

file(GLOB sources CONFIGURE_DEPENDS fibers/*.c)
if(sources)
add_library(coinstr_fibers STATIC ${sources})
endif()
