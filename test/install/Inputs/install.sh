# shellcheck shell=bash
# `source install.sh BUILD` installs, moves the installation to a path with a space, and sets up a
# user's environment for it.

cmake --install "$1" --prefix "$PWD/first" >/dev/null
export PREFIX="$PWD/moved prefix"
mv first "$PREFIX"
export PATH="$PREFIX/bin:$PATH" PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig" CMAKE_PREFIX_PATH="$PREFIX"
export CC=clang CXX=clang++ CMAKE_GENERATOR=Ninja
