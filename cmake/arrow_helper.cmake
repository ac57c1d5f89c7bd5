set(DESCENT_ARROW_PYTHON "" CACHE FILEPATH
    "A Python with PyArrow, for Parquet and Arrow files. Without it, python3 is tried at run time")

# Compiles the helper's script, and the path of the Python that is to run it, into a target.
function(descent_embed_arrow_helper target folder)
  file(READ ${folder}/arrow_helper.py script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/arrow_helper.py)
  configure_file(${folder}/arrow_helper_script.cpp.in arrow_helper_script.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/arrow_helper_script.cpp)
endfunction()
