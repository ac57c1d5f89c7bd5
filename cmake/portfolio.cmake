# Compiles the presets' list of members into a target.
function(descent_embed_portfolio target folder)
  file(READ ${folder}/portfolio.yaml portfolio)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/portfolio.yaml)
  configure_file(${folder}/portfolio_text.cpp.in portfolio_text.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/portfolio_text.cpp)
endfunction()
