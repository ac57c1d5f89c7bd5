# `cpack` makes one tarball of everything, and a .deb each of the command and the library.
set(CPACK_GENERATOR TGZ DEB)
# Whoever builds the packages answers for them, as with Debian's own tools.
if(DEFINED ENV{DEBEMAIL})
  string(STRIP "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>" CPACK_PACKAGE_CONTACT)
else()
  set(CPACK_PACKAGE_CONTACT "Unknown")
endif()
set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Gradient descent for C++, and a trainer for tables")
set(CPACK_PACKAGE_FILE_NAME
    descent-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_TRAINER_PACKAGE_NAME descent)
set(CPACK_DEBIAN_TRAINER_PACKAGE_SECTION science)
set(CPACK_DEBIAN_TRAINER_DESCRIPTION
    "The trainer command fits a multilayer perceptron to a table, as a YAML file describes.")
set(CPACK_DEBIAN_TRAINER_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libdescent-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static libraries, their headers and the CMake package.")
# What descent-config.cmake looks for: always, and for the components.
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libeigen3-dev, libfmt-dev, libhwy-dev")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS
    "libarchive-dev, libspdlog-dev, libutf8proc-dev, libyaml-cpp-dev, zlib1g-dev")
if(TARGET descent_mpi)
  set(CPACK_DEBIAN_TRAINER_PACKAGE_SUGGESTS openmpi-bin)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS libopenmpi-dev)
endif()

include(CPack)
