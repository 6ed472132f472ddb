cmake_minimum_required(VERSION 3.19)
project(app CXX)

find_package(coinstr REQUIRED)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE coinstr::fibers boost_fiber boost_context)
