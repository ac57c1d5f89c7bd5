# A trainer with a loss, a metric, an optimizer and a layer of its own.
cmake_minimum_required(VERSION 3.22)
project(own_types LANGUAGES CXX)

find_package(descent 0.1 REQUIRED COMPONENTS command)

add_executable(my_trainer main.cpp)
target_link_libraries(my_trainer PRIVATE descent::command)

add_executable(check_types check_types.cpp)
target_link_libraries(check_types PRIVATE descent::training)
