find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# Link-time optimization would only slow the build: the work is in the libraries.
pybind11_add_module(_native NO_EXTRAS)
descent_set_flags(_native)
descent_add_folder(_native native)
target_compile_options(_native PRIVATE -O1)
target_link_libraries(_native PRIVATE descent::training fmt::fmt)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

if(NOT SKBUILD)
  return()
endif()

install(TARGETS _native trainer DESTINATION descent)
install(DIRECTORY ${bundled_licences}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled)
