#pragma once

#include "descent/data/files/file_layout.hpp"
#include "descent/data/files/sample.hpp"

namespace descent {

/// Whether the first row names the columns of the others. Logs a doubtful answer.
bool guess_header(SampleRows rows, const std::string& name, const Sniffing& sniffing);

/// Whether the first row has words, and only words, above the columns that hold values.
bool stands_over_values(SampleRows rows);

/// Whether the first row, which is below the header, holds units or further names.
bool is_second_heading(SampleRows rows, const std::vector<std::string>& known_words);

/// Whether at least half of the row's cells, or of the names, match.
bool spells_names(const SampleRow& row, const std::vector<std::string>& names);

}  // namespace descent
