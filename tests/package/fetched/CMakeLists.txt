# A user's project that builds descent along with itself.
cmake_minimum_required(VERSION 3.22)
project(fetched LANGUAGES CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(descent GIT_REPOSITORY ${DESCENT_URL} GIT_TAG main)
FetchContent_MakeAvailable(descent)

add_executable(extending extending.cpp)
target_link_libraries(extending PRIVATE descent::descent)
