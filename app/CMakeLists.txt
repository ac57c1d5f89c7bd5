# descent::command is the whole command but for its `main`.
add_library(descent_command STATIC)
add_library(descent::command ALIAS descent_command)
descent_set_flags(descent_command)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(descent_command PRIVATE ${sources})
set_target_properties(descent_command PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# CLI11 takes longer to compile than all the rest, and only this file needs it.
set_source_files_properties(command_line.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_compile_definitions(descent_command PRIVATE DESCENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(descent_command
  PUBLIC descent_training PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> fmt::fmt)
if(TARGET descent_mpi)
  target_link_libraries(descent_command PRIVATE descent_mpi)
endif()

add_executable(trainer main/main.cpp)
descent_set_flags(trainer)
target_link_libraries(trainer PRIVATE descent::command)
set_target_properties(trainer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
