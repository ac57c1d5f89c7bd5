find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_support STATIC)
descent_set_flags(test_support)
descent_add_folder(test_support support)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC descent_training doctest::doctest fmt::fmt)
target_compile_definitions(test_support PUBLIC
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  DESCENT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  DESCENT_BINARY_DIR="${PROJECT_BINARY_DIR}")
# Tests take longer to optimize than to run.
target_compile_options(test_support PUBLIC -O0)

# Each top folder that holds `*_test.cpp` files is one program, such as build/tests/core_test.
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
if(TARGET descent::mpi)
  # Open MPI, kept to this machine. It never frees all that it takes, so leaks are not looked for.
  set(mpirun env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0
      ${MPIEXEC_EXECUTABLE} --oversubscribe --timeout 120 --mca pml ob1 --mca mpi_yield_when_idle 1
      --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo)
  set(distributed_launcher ${mpirun} --mca btl self,vader -n 3)
else()
  list(REMOVE_ITEM folders distributed)
endif()
foreach(folder ${folders})
  add_executable(${folder}_test)
  descent_set_flags(${folder}_test)
  descent_add_folder(${folder}_test ${folder})
  target_link_libraries(${folder}_test PRIVATE test_support)
  # Each file is a test of its own to CTest, which can then run them side by side.
  foreach(file ${test_files})
    if(file MATCHES "^(${folder}/.*)_test.cpp$")
      set(name ${CMAKE_MATCH_1})
      add_test(NAME ${name}
               COMMAND ${${folder}_launcher} $<TARGET_FILE:${folder}_test> --source-file=*/${file})
      set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
    endif()
  endforeach()
endforeach()
add_dependencies(app_test trainer)
add_dependencies(device_test trainer)
add_dependencies(report_test trainer)
add_dependencies(fit_test trainer)
if(TARGET descent::mpi)
  target_link_libraries(distributed_test PRIVATE descent::mpi)
  list(JOIN mpirun " " mpirun_line)
  target_compile_definitions(app_test PRIVATE DESCENT_MPIRUN="${mpirun_line}")
endif()

# The library guide's programs see only what a user of the library sees.
file(GLOB examples CONFIGURE_DEPENDS examples/*.cpp)
foreach(source ${examples})
  cmake_path(GET source STEM name)
  add_executable(${name}_example ${source})
  descent_set_flags(${name}_example)
  target_compile_options(${name}_example PRIVATE -O0)
  target_link_libraries(${name}_example PRIVATE descent::descent)
  add_test(NAME ${name}_example COMMAND ${name}_example)
endforeach()
target_link_libraries(optim_test PRIVATE rapidcheck)
target_link_libraries(io_test PRIVATE LibArchive::LibArchive ZLIB::ZLIB)

# Debian's modules are those of its own Python, which need not be the first on PATH.
find_program(DESCENT_PYTHON python3 HINTS /usr/bin)
add_test(NAME schema COMMAND ${DESCENT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/schema/schema_test.py)
set_tests_properties(schema PROPERTIES ENVIRONMENT TRAINER=$<TARGET_FILE:trainer>)

# The manual's links, and each guide's commands. python/test_guides.py follows the notebook guide.
add_test(NAME guides/links COMMAND ${DESCENT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/guides/links.py)
file(GLOB guides CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/guides/*.md)
list(FILTER guides EXCLUDE REGEX "/notebook\\.md$")
foreach(guide ${guides})
  cmake_path(GET guide STEM name)
  add_test(NAME guides/${name} COMMAND ${DESCENT_PYTHON} -B
           ${CMAKE_CURRENT_SOURCE_DIR}/guides/run.py $<TARGET_FILE:trainer> ${guide})
endforeach()

target_link_libraries(allocation_test PRIVATE descent::c)
add_dependencies(allocation_test trainer)
# A sanitized library cannot be loaded into a Python that is not.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "sanitize")
  add_test(NAME c_api COMMAND ${DESCENT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/c_api/c_api_test.py)
  set_tests_properties(c_api PROPERTIES
    ENVIRONMENT "TRAINER=$<TARGET_FILE:trainer>;LIBRARY=$<TARGET_FILE:descent_c>")
endif()

# The tests of what the optimizer library's threads share, for ThreadSanitizer.
add_executable(threads_test EXCLUDE_FROM_ALL
  core/pipeline_test.cpp core/thread_pool_test.cpp optim/updater_test.cpp support/main.cpp)
descent_set_flags(threads_test)
set_target_properties(threads_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(threads_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(threads_test PRIVATE descent::descent doctest::doctest fmt::fmt)

# What bench/tpe.py runs; built only on request.
add_executable(tpe_driver EXCLUDE_FROM_ALL bench/tpe_driver.cpp)
descent_set_flags(tpe_driver)
target_link_libraries(tpe_driver PRIVATE descent_training)

# The kernels' and the optimizer's benchmarks; built only on request.
find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(micro_bench EXCLUDE_FROM_ALL)
  descent_set_flags(micro_bench)
  descent_add_folder(micro_bench bench/micro)
  target_include_directories(micro_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # The peak is measured on the library's own instruction sets.
  target_compile_definitions(micro_bench PRIVATE $<TARGET_PROPERTY:descent,COMPILE_DEFINITIONS>)
  target_link_libraries(micro_bench PRIVATE descent_training benchmark::benchmark fmt::fmt hwy::hwy)
endif()

if(TARGET descent::mpi)
  add_executable(all_reduce_bench EXCLUDE_FROM_ALL bench/all_reduce_bench.cpp)
  descent_set_flags(all_reduce_bench)
  target_link_libraries(all_reduce_bench PRIVATE descent::mpi)
endif()

add_executable(predict_row EXCLUDE_FROM_ALL bench/predict_row.cpp)
descent_set_flags(predict_row)
target_link_libraries(predict_row PRIVATE descent_c)

# What `./bootstrap bench` runs.
add_custom_target(benchmarks DEPENDS trainer micro_bench predict_row
                  $<TARGET_NAME_IF_EXISTS:all_reduce_bench>)
