#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "descent/table/split/row_set.hpp"

namespace descent {

/// For each row, a hash of the values of its inputs and targets. It depends on no other row, and
/// not on how a file spells a value, so the same row has the same hash in another table of these
/// columns.
std::vector<std::uint64_t> hash_rows(const Table& table);

/// The same for the rows of the training files, with the columns of `data.split_by` in the place of
/// the inputs. Throws SettingError for a column that is not read.
std::vector<std::uint64_t> hash_rows_by(const Table& table, const std::vector<std::string>& names);

/// For each hash, the place of the first that is equal. Their high bits must be well mixed.
Rows first_occurrences(std::span<const std::uint64_t> hashes);

}  // namespace descent
