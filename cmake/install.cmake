include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/descent)

# Installs a library as descent::<name>, with the headers that its users include and all that those
# include in turn. The other headers are private.
function(descent_install_library target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT descent-${name} ARCHIVE COMPONENT library
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT descent-${name} NAMESPACE descent:: DESTINATION ${package_folder} COMPONENT library)

  set(pending ${ARGN})
  set(installed "")
  while(pending)
    list(POP_FRONT pending header)
    set(source ${PROJECT_SOURCE_DIR}/lib/descent/${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${source} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/descent/${folder}
            COMPONENT library)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    list(APPEND installed ${header})
    file(STRINGS ${source} included REGEX "^#include \"descent/")
    list(TRANSFORM included REPLACE "^#include \"descent/(.*)\".*" "\\1")
    list(APPEND pending ${included})
    list(REMOVE_ITEM pending ${installed})
  endwhile()
endfunction()

# Installs what `trainer ARGUMENT...` prints.
function(descent_install_output name destination)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
  add_custom_command(OUTPUT ${file} COMMAND trainer ${ARGN} > ${file} DEPENDS trainer)
  target_sources(generated_files PRIVATE ${file})
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${destination} COMPONENT trainer)
endfunction()

if(DESCENT_BUILD_TRAINER)
  # Libraries outside the system's folders, such as a conda environment's, are found where they were.
  set_target_properties(trainer PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS trainer RUNTIME COMPONENT trainer)
  install(DIRECTORY configs datasets examples DESTINATION ${CMAKE_INSTALL_DATADIR}/descent
          COMPONENT trainer)
  install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT trainer)
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT trainer)
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    add_custom_target(generated_files ALL)
    descent_install_output(trainer.schema.json descent schema)
    descent_install_output(trainer bash-completion/completions completion bash)
    descent_install_output(_trainer zsh/vendor-completions completion zsh)
  endif()

  set_target_properties(descent_c PROPERTIES EXPORT_NAME c)
  install(TARGETS descent_c EXPORT descent-c LIBRARY COMPONENT library
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES lib/descent/c_api.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/descent
          COMPONENT library)
  file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
  configure_file(lib/c_api/descent_c.pc.in descent_c.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/descent_c.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT library)
endif()

# The static libraries need the system's libraries beside them, so a bundled build leaves them out.
if(DESCENT_BUNDLE)
  install(DIRECTORY ${bundled_licences} DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT trainer)
  return()
endif()

descent_install_library(descent descent descent.hpp optim/local_updater.hpp optim/updater.hpp)
if(TARGET descent_mpi)
  descent_install_library(descent_mpi mpi distributed/mpi_cluster.hpp distributed/mpi_updater.hpp)
endif()

if(TARGET descent_cuda)
  descent_install_library(descent_cuda cuda cuda/cuda_device.hpp)
endif()

configure_package_config_file(cmake/descent-config.cmake.in descent-config.cmake
                              INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(descent-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/descent-config.cmake
              ${PROJECT_BINARY_DIR}/descent-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libdescent-dev RENAME copyright
        COMPONENT library)

if(NOT DESCENT_BUILD_TRAINER)
  return()
endif()

descent_install_library(descent_training training
  config/foreign.hpp config/yaml.hpp formats/json.hpp formats/safetensors.hpp
  model/model_file.hpp model/onnx_export.hpp model/predictor.hpp model/table_prediction.hpp
  train/fit.hpp nn/gradient_check.hpp nn/layer.hpp)
descent_install_library(descent_command command command.hpp)

install(EXPORT descent-c NAMESPACE descent:: DESTINATION ${package_folder} COMPONENT library)
