# Our own flags, private to our own targets.
function(descent_set_flags target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
                                             POSITION_INDEPENDENT_CODE ON)
  # Without contraction a loop gives the same bits however the compiler vectorises it. Without
  # errno and traps, square roots and conditionals vectorise at all.
  target_compile_options(${target} PRIVATE
    -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-semantic-interposition
    -ffunction-sections -fdata-sections
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    $<$<BOOL:${DESCENT_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees overlapping copies in plain std::string code (its bug 105329).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # Clang 19 blames callers of stable_sort for what libstdc++ 12 uses inside it.
    target_compile_options(${target} PRIVATE -Wno-error=deprecated-declarations)
  endif()
endfunction()

# Adds the sources under a folder to a target, compiled as one unit: parsing the standard headers
# once per module, not once per file, makes builds and lint several times faster. Highway
# compiles a `_simd.cpp` file once per instruction set, so each of those stands alone; they are
# optimized in every kind of build, or the tests would crawl.
function(descent_add_folder target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set(simd_sources ${sources})
  list(FILTER simd_sources INCLUDE REGEX "_simd\\.cpp$")
  set_source_files_properties(${simd_sources} PROPERTIES COMPILE_OPTIONS -O2)
  list(FILTER sources EXCLUDE REGEX "_simd\\.cpp$")
  string(MAKE_C_IDENTIFIER "${folder}" group)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP "${group}")
endfunction()
