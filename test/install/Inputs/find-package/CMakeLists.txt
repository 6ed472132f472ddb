cmake_minimum_required(VERSION 3.19)
project(app CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(coinstr REQUIRED)

add_library(library SHARED ../library.cpp)
target_link_libraries(library PRIVATE coinstr::coinstr)

add_executable(app ../app.cpp)
target_link_libraries(app PRIVATE library coinstr::coinstr)

set_target_properties(app PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS app library RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
