add_executable(trainer)
descent_set_flags(trainer)
descent_add_folder(trainer .)
# CLI11 takes longer to compile than all the rest, and only this file needs it.
set_source_files_properties(command_line.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_compile_definitions(trainer PRIVATE DESCENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(trainer PRIVATE descent::training CLI11::CLI11 fmt::fmt)
set_target_properties(trainer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TARGET descent::mpi)
  target_link_libraries(trainer PRIVATE descent::mpi)
endif()
