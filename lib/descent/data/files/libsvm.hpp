#pragma once

#include "descent/data/files/file_layout.hpp"
#include "descent/data/files/row_reader.hpp"

namespace descent {

/// Whether the first lines are `target index:value ...`.
bool looks_like_libsvm(std::string_view start);

/// Reads the whole text for its indices.
LibsvmLayout survey_libsvm(std::unique_ptr<ByteSource> text, const std::string& name);

/// c1 is the target and feature i is c(i+1), but feature 0 is c0. So a name means the same whether
/// or not a file happens to use index 0.
std::vector<std::string> libsvm_names(const LibsvmLayout& layout);
/// The layout that has these names.
LibsvmLayout libsvm_layout(const std::vector<std::string>& names);

/// A feature outside the layout is left out, with one warning if there is a log.
std::unique_ptr<RowReader> libsvm_rows(std::unique_ptr<ByteSource> text, const FileLayout& layout,
                                       Log* log);

}  // namespace descent
