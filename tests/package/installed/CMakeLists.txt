# A user's project on an installed descent.
cmake_minimum_required(VERSION 3.22)
project(installed LANGUAGES CXX)

find_package(descent 0.1 REQUIRED)
add_executable(extending extending.cpp)
target_link_libraries(extending PRIVATE descent::descent)

# Eigen and a user's own rule are then compiled for another processor than the library is.
foreach(example extending tour)
  add_executable(${example}_native ${example}.cpp)
  target_link_libraries(${example}_native PRIVATE descent::descent)
  target_compile_options(${example}_native PRIVATE -march=native)
endforeach()
target_compile_options(extending_native PRIVATE -O2)

find_package(descent REQUIRED COMPONENTS training OPTIONAL_COMPONENTS mpi)
add_executable(predict predict.cpp)
target_link_libraries(predict PRIVATE descent::training)
if(descent_mpi_FOUND)
  add_executable(cluster cluster.cpp)
  target_link_libraries(cluster PRIVATE descent::mpi)
endif()
