#pragma once

#include <span>

#include "descent/table/split/split.hpp"

// Held-out rows that a model has trained on would flatter its scores. In both functions, `hashes`
// are those of `hash_rows`.
namespace descent {

/// If the model that training starts from trained on a few of the held-out rows, this moves them in
/// `parts` to where it did not, and returns true. `parts` is empty if the split is not drawn. If
/// the rows are many, or cannot be moved, it throws SettingError.
bool keep_seen_rows_out(const EarlierTraining& earlier, const Partition& partition,
                        std::span<const std::uint64_t> hashes, std::span<Part> parts, Log& log);

void warn_of_training_rows_in_files(const Table& table, const Partition& partition,
                                    std::span<const std::uint64_t> hashes, Log& log);

}  // namespace descent
