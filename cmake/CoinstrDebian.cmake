# `cpack` makes a Debian package. Its dependencies on libraries come from dpkg-shlibdeps.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The coinstr project")
set(CPACK_PACKAGE_DESCRIPTION
  "An LLVM pass plugin for Clang ${LLVM_VERSION_MAJOR}, a runtime and a command. They show when each
coroutine suspends, for how long, what it waits for and where it resumes.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RELEASE llvm${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS clang-${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
