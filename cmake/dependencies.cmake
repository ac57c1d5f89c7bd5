find_package(Threads REQUIRED)

if(DESCENT_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()

if(DESCENT_WITH_CUDA)
  find_package(CUDAToolkit 12.3 QUIET)
endif()

if(DESCENT_BUNDLE)
  include(cmake/bundled.cmake)
  return()
endif()

# The optimizer library needs only these three.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)

if(DESCENT_BUILD_TRAINER)
  find_package(CLI11 REQUIRED)
  find_package(FastFloat REQUIRED)
  find_package(LibArchive REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(spdlog REQUIRED)
  find_package(yaml-cpp REQUIRED)
  find_package(ZLIB REQUIRED)
  find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
  find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
  find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
  find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
  find_library(UTF8PROC_STATIC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)

  set(archive_target LibArchive::LibArchive)

  # Before 0.8, yaml-cpp's target had no namespace.
  if(TARGET yaml-cpp::yaml-cpp)
    set(yaml_target yaml-cpp::yaml-cpp)
  else()
    set(yaml_target yaml-cpp)
  endif()
endif()
