# What users' builds see: the targets coinstr::coinstr and coinstr::fibers, and the same flags as
# pkg-config files. Nothing installed names the prefix, so it can be moved.

include(CMakePackageConfigHelpers)

# Only the first flag instruments. The second makes ccache hash the plugin, and the third puts it in
# the dependency file, so that a new plugin recompiles its users.
set(plugin_flags -fpass-plugin=<plugin> -fplugin=<plugin> -Xclang=-fdepfile-entry=<plugin>)

# Make and Ninja compile ahead of a library that a target depends on, but wait for a custom target.
add_custom_target(coinstr_plugin_built DEPENDS coinstr_plugin)

# C files beside C++ may stay with another compiler, uninstrumented.
string(CONCAT is_matching_clang "$<AND:$<COMPILE_LANG_AND_ID:C,Clang>,"
  "$<VERSION_GREATER_EQUAL:$<C_COMPILER_VERSION>,${LLVM_VERSION_MAJOR}>,"
  "$<VERSION_LESS:$<C_COMPILER_VERSION>,${LLVM_VERSION_MAJOR}.99>>")
string(REPLACE <plugin> $<TARGET_FILE:coinstr::plugin> flags "${plugin_flags}")

add_library(coinstr_instrument INTERFACE)
add_dependencies(coinstr_instrument coinstr_plugin_built)
target_compile_options(coinstr_instrument INTERFACE
  "$<$<OR:$<COMPILE_LANGUAGE:CXX>,${is_matching_clang}>:${flags}>")
target_include_directories(coinstr_instrument SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_link_libraries(coinstr_instrument INTERFACE coinstr_rt)
# CMake's own run path is removed when the user's program is installed. This one stays.
target_link_options(coinstr_instrument INTERFACE
  "$<INSTALL_INTERFACE:LINKER:-rpath,$<TARGET_FILE_DIR:coinstr::runtime>>")
configure_file(abi/coinstr.h include/coinstr.h COPYONLY)

target_link_libraries(coinstr_fibers INTERFACE coinstr_instrument)
target_link_options(coinstr_fibers INTERFACE ${COINSTR_FIBERS_LINK_FLAGS})

set(targets coinstr_instrument coinstr_fibers coinstr_plugin coinstr_rt coinstr_rt_static)
set(names coinstr fibers plugin runtime runtime_static)
foreach(target name IN ZIP_LISTS targets names)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  add_library(coinstr::${name} ALIAS ${target})
endforeach()

include(CoinstrCheckCompiler)
coinstr_check_compilers_later(${LLVM_VERSION_MAJOR})

string(REPLACE <plugin> [[${libdir}/libcoinstr.so]] flags "${plugin_flags}")
list(JOIN flags " " PC_PLUGIN_FLAGS)
list(JOIN COINSTR_FIBERS_LINK_FLAGS " " PC_FIBERS_LINK_FLAGS)
foreach(file coinstr.pc coinstr-fibers.pc coinstrConfig.cmake)
  configure_file(cmake/${file}.in package/${file} @ONLY)
endforeach()
set(package "${PROJECT_BINARY_DIR}/package")
write_basic_package_version_file("${package}/coinstrConfigVersion.cmake"
  COMPATIBILITY SameMinorVersion)

install(TARGETS ${targets} EXPORT coinstrTargets LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
# The name without a version is for linking by hand. A real file of that name is the runtime of
# programs built with 0.1.0, and stays.
install(CODE [[
  set(link "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/libcoinstr_rt.so")
  if(IS_SYMLINK "${link}" OR NOT EXISTS "${link}")
    file(CREATE_LINK "$<TARGET_FILE_NAME:coinstr_rt>" "${link}" SYMBOLIC)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_PREFIX}/lib/libcoinstr_rt.so")
  endif()]])
install(EXPORT coinstrTargets NAMESPACE coinstr:: DESTINATION lib/cmake/coinstr)
install(FILES "${package}/coinstrConfig.cmake" "${package}/coinstrConfigVersion.cmake"
  cmake/CoinstrCheckCompiler.cmake DESTINATION lib/cmake/coinstr)
install(FILES "${package}/coinstr.pc" "${package}/coinstr-fibers.pc" DESTINATION lib/pkgconfig)
install(FILES abi/coinstr.h DESTINATION include)
install(FILES LICENSE CHANGELOG.md DESTINATION share/doc/coinstr)
