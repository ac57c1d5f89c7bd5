cmake_minimum_required(VERSION 3.22)
project(descent VERSION 0.1.0 LANGUAGES CXX)

option(DESCENT_BUILD_TRAINER "Build the trainer command and the modules that only it needs"
       ${PROJECT_IS_TOP_LEVEL})
option(DESCENT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(DESCENT_FUZZ "Build the libFuzzer targets, which need Clang" OFF)
option(DESCENT_WITH_MPI "Use MPI if it is found" ON)
option(DESCENT_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/dependencies.cmake)
include(cmake/page_assets.cmake)
include(cmake/targets.cmake)

add_subdirectory(lib)
if(DESCENT_BUILD_TRAINER)
  add_subdirectory(app)
endif()
if(DESCENT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(DESCENT_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
