cmake_minimum_required(VERSION 3.25)
project(app CXX)
set(CMAKE_CXX_STANDARD 20)

# None of these may reach the plugin or the runtime.
set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} -fsanitize=address")
set(CMAKE_C_FLAGS "-fsanitize=address --coverage -flto")
add_compile_options(-Werror -Wall -fsanitize=undefined)
add_link_options(-fsanitize=undefined)

include(FetchContent)
FetchContent_Declare(coinstr GIT_REPOSITORY "${COINSTR_URL}" GIT_TAG main)
FetchContent_MakeAvailable(coinstr)

add_library(library SHARED ../library.cpp)
target_link_libraries(library PRIVATE coinstr::coinstr)

add_executable(app ../app.cpp)
target_link_libraries(app PRIVATE library coinstr::coinstr)
