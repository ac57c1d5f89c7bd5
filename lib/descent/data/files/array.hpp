#pragma once

#include "descent/data/files/file_layout.hpp"
#include "descent/data/files/row_reader.hpp"

namespace descent {

bool looks_like_npy(std::string_view start);
bool looks_like_idx(std::string_view start);

/// Fills in the array and the width from the header of a .npy or IDX file. The first axis counts
/// the rows; the others become columns, the last one running fastest.
void sniff_array(Lookahead& bytes, FileLayout& layout);

/// An array in Fortran order is read from `layout.path` instead, which must not be compressed.
std::unique_ptr<RowReader> array_rows(std::unique_ptr<ByteSource> bytes, const FileLayout& layout);

}  // namespace descent
