#pragma once

#include "descent/data/files/file_layout.hpp"
#include "descent/data/files/row_reader.hpp"

namespace descent {

/// Finds the table in a text. `start` and `tail` are whole lines of UTF-8; the tail of a long pipe
/// is unknown, and empty.
void sniff_delimited(std::string_view start, std::string_view tail, const Sniffing& sniffing,
                     FileLayout& layout);

/// `layout` must outlive the reader.
std::unique_ptr<RowReader> delimited_rows(std::unique_ptr<ByteSource> text,
                                          const FileLayout& layout);

}  // namespace descent
