#pragma once

#include <vector>

#include "descent/table/split/split.hpp"

namespace descent {

/// Holds out the latest rows: the test rows last, and the validation rows before them. With folds
/// it is a backtest. The rows before the test rows are then cut into one window more than there are
/// folds, and each fold is validated on one window and trained on all earlier ones. Rows of the
/// same time are never parted.
std::vector<Split> split_by_time(const Table& table, const DataOptions& options, std::size_t folds);

/// Throws SettingError for a fraction that draws no row.
[[noreturn]] void refuse_fraction(std::string_view key, double fraction, std::string_view lack);

/// Holds out the rows with the highest keys. There is a key for each row of the training files.
Split split_by_key(const std::vector<double>& keys, const DataOptions& options);

}  // namespace descent
