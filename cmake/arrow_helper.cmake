# Compiles the helper's scripts into a target.
function(descent_embed_arrow_helper target folder)
  file(READ ${folder}/arrow_helper.py script)
  file(READ ${folder}/workbook.py workbook)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               ${folder}/arrow_helper.py ${folder}/workbook.py)
  configure_file(${folder}/arrow_helper_script.cpp.in arrow_helper_script.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/arrow_helper_script.cpp)
endfunction()
