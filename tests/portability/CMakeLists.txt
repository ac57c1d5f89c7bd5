# What ./arm builds: the optimizer library, and no more of the trainer than the layers' tests need.
cmake_minimum_required(VERSION 3.22)
project(descent_on_arm LANGUAGES CXX)

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../..)
set(DESCENT_WITH_MPI OFF)
find_package(doctest REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
add_subdirectory(${root} descent)

file(GLOB yaml_sources ${root}/lib/descent/config/yaml_*.cpp)
add_executable(arm_test ${root}/tests/support/main.cpp ${yaml_sources})
descent_set_flags(arm_test)
foreach(folder lib/descent/nn tests/kernels tests/nn)
  descent_add_folder(arm_test ${root}/${folder})
endforeach()
target_include_directories(arm_test PRIVATE ${root}/tests)
target_link_libraries(arm_test PRIVATE descent::descent doctest::doctest fmt::fmt ${YAML_CPP_LIBRARIES})
