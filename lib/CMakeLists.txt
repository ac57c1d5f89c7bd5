# descent::descent is the optimizer library.
add_library(descent STATIC)
add_library(descent::descent ALIAS descent)
descent_set_flags(descent)
foreach(module core kernels optim)
  descent_add_folder(descent descent/${module})
endforeach()
target_include_directories(descent PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(descent PUBLIC Eigen3::Eigen Threads::Threads PRIVATE fmt::fmt hwy::hwy)
# The kernels keep vectors in arrays, which rules out the targets of unknown width. Machines with
# SSE4 but no AVX2 are too rare to pay for their compile time.
target_compile_definitions(descent PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

# descent::mpi is the updater for several processes.
if(DESCENT_WITH_MPI AND MPI_CXX_FOUND)
  add_library(descent_mpi STATIC)
  add_library(descent::mpi ALIAS descent_mpi)
  descent_set_flags(descent_mpi)
  descent_add_folder(descent_mpi descent/distributed)
  target_compile_definitions(descent_mpi PUBLIC DESCENT_HAS_MPI)
  target_link_libraries(descent_mpi PUBLIC descent PRIVATE MPI::MPI_CXX fmt::fmt)
endif()

if(DESCENT_WITH_CUDA AND CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  include(${PROJECT_SOURCE_DIR}/cmake/cuda.cmake)
endif()

if(NOT DESCENT_BUILD_TRAINER)
  return()
endif()

# descent::training is everything else that the trainer command is made of.
add_library(descent_training STATIC)
add_library(descent::training ALIAS descent_training)
descent_set_flags(descent_training)
foreach(module linalg nn formats io table features model export config settings train calibrate fit run
               compare sweep report)
  descent_add_folder(descent_training descent/${module})
endforeach()
descent_embed_page_assets(descent_training ${CMAKE_CURRENT_SOURCE_DIR}/descent/report)
descent_embed_portfolio(descent_training ${CMAKE_CURRENT_SOURCE_DIR}/descent/settings)
target_include_directories(descent_training SYSTEM
  PRIVATE ${XXHASH_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
descent_embed_arrow_helper(descent_training ${CMAKE_CURRENT_SOURCE_DIR}/descent/io/arrow)
target_compile_definitions(descent_training PRIVATE DESCENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(descent_training
  PUBLIC descent
  PRIVATE fmt::fmt spdlog::spdlog ${yaml_target} ZLIB::ZLIB ${archive_target}
          ${UTF8PROC_LIBRARY}
          # These are only headers, so users of the installed library do not need them.
          $<BUILD_INTERFACE:FastFloat::fast_float> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(TARGET descent_cuda)
  target_link_libraries(descent_training PUBLIC descent_cuda)
endif()

# descent::c is the C API. The linker drops all that prediction does not use, and with that the
# need for the libraries that read files and configs.
add_library(descent_c SHARED c_api/c_api.cpp c_api/fmt.cpp)
add_library(descent::c ALIAS descent_c)
descent_set_flags(descent_c)
set_target_properties(descent_c PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(descent_c PRIVATE DESCENT_VERSION="${PROJECT_VERSION}")
target_include_directories(descent_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
add_dependencies(descent_c descent_training)
target_link_libraries(descent_c PRIVATE
  $<TARGET_FILE:descent_training> $<TARGET_FILE:descent> ${UTF8PROC_STATIC_LIBRARY} Threads::Threads)
target_link_options(descent_c PRIVATE
  LINKER:--gc-sections,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c_api/exports.map)
set_property(TARGET descent_c PROPERTY LINK_DEPENDS $<TARGET_FILE:descent_training> $<TARGET_FILE:descent>)
