# descent::cuda runs tensors, optimizers and networks on NVIDIA's GPUs. It is linked with none of
# NVIDIA's libraries: it opens them when a GPU is first asked for.
set(DESCENT_CUDA_ARCHITECTURES "80-virtual;90" CACHE STRING
    "The GPUs to compile for, as in CMAKE_CUDA_ARCHITECTURES. Newer ones run them too.")

# Has nvcc compile the loops of these sources into a fat binary. The CPU's code for the same sources
# comes from the C++ compiler, so it is the same with and without CUDA.
function(descent_compile_kernels image)
  set(library ${PROJECT_SOURCE_DIR}/lib)
  list(TRANSFORM ARGN PREPEND ${library}/descent/ OUTPUT_VARIABLE globs)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${library} ${globs})
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN sources "" includes)
  file(CONFIGURE OUTPUT descent_kernel_sources.inc CONTENT "${includes}")

  set(targets "")
  foreach(architecture ${DESCENT_CUDA_ARCHITECTURES})
    string(REGEX MATCH "^[0-9]+" number ${architecture})
    if(NOT architecture MATCHES "-virtual$")
      list(APPEND targets -gencode=arch=compute_${number},code=sm_${number})
    endif()
    if(NOT architecture MATCHES "-real$")
      list(APPEND targets -gencode=arch=compute_${number},code=compute_${number})
    endif()
  endforeach()

  # As on the CPU, there is no contraction, and denormal numbers count as zero. After fmt's
  # `consteval` check of a format string, nvcc 13.0 takes every new concept to be false.
  set(fmt_folders $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  add_custom_command(OUTPUT ${image} DEPFILE ${image}.d DEPENDS ${library}/descent/cuda/kernels.cu
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -std=c++20 --expt-relaxed-constexpr
            -fmad=false -ftz=true ${targets} -DDESCENT_COMPILES_KERNELS
            -DFMT_CONSTEVAL= -Xcudafe=--diag_suppress=unrecognized_gcc_pragma
            -Xcudafe=--diag_suppress=conversion_function_not_usable
            -Werror=cross-execution-space-call
            $<$<BOOL:${DESCENT_WERROR}>:-Werror=all-warnings>
            -I${library} -I${CMAKE_CURRENT_BINARY_DIR}
            "$<$<BOOL:${fmt_folders}>:-I$<JOIN:${fmt_folders},;-I>>"
            -MD -MF ${image}.d -o ${image} ${library}/descent/cuda/kernels.cu
    COMMAND_EXPAND_LISTS VERBATIM COMMENT "Compiling the GPU's kernels")
endfunction()

set(kernel_image ${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin)
descent_compile_kernels(${kernel_image}
  core/device.cpp kernels/executor.cpp kernels/total.cpp optim/*.cpp optim/rules/*.cpp nn/*.cpp
  model/bound_network.cpp report/tensor_probe.cpp)

add_library(descent_cuda STATIC ${kernel_image})
add_library(descent::cuda ALIAS descent_cuda)
descent_set_flags(descent_cuda)
descent_add_folder(descent_cuda descent/cuda)
set_source_files_properties(descent/cuda/kernel_image.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON OBJECT_DEPENDS ${kernel_image}
  COMPILE_DEFINITIONS DESCENT_KERNEL_IMAGE="${kernel_image}")
target_include_directories(descent_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(descent_cuda PUBLIC DESCENT_HAS_CUDA)
target_link_libraries(descent_cuda PUBLIC descent PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
