#include "descent/table/split/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
#include <set>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/table/setting_error.hpp"
#include "descent/table/split/duplicates.hpp"

namespace descent {
namespace {

Rows consecutive_rows(std::size_t first, std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<std::uint32_t>(first));
  return rows;
}

/// For the rows 0, 1, 2, ... Equal keys keep the file's order. The keys are gathered first, as the
/// table may be on disk.
template <class KeyOf>
void sort_rows(Rows& rows, const KeyOf& key_of) {
  std::vector<decltype(key_of(0))> keys(rows.size());
  std::ranges::transform(rows, keys.begin(), key_of);
  std::ranges::sort(rows, {}, [&](std::uint32_t row) { return std::pair(keys[row], row); });
}

/// Sorts distinct rows below `total`, in linear time.
void restore_order(Rows& rows, std::size_t total) {
  constexpr std::size_t word_bits = 64;
  std::vector<std::uint64_t> present(total / word_bits + 1);
  for (const std::uint32_t row : rows) {
    present[row / word_bits] |= std::uint64_t{1} << (row % word_bits);
  }
  rows.clear();
  for (std::size_t word = 0; word < present.size(); ++word) {
    for (std::uint64_t bits = present[word]; bits != 0; bits &= bits - 1) {
      rows.push_back(static_cast<std::uint32_t>(word * word_bits + std::countr_zero(bits)));
    }
  }
}

[[noreturn]] void refuse_fraction(std::string_view key, double fraction, std::string_view lack) {
  throw SettingError(
      key, fmt::format("there are {}, to hold out {} of them; change it, or set it to 0", lack,
                       fraction));
}

std::vector<Rows> strata_by_class(const Table& table, const Column& target) {
  std::vector<Rows> strata(target.categories.size());
  for (std::uint32_t row = 0; row < table.file_rows().train; ++row) {
    strata[static_cast<std::size_t>(table.row(row)[target.slot])].push_back(row);
  }
  return strata;
}

std::vector<Rows> strata_by_quantile(const Table& table, const Column& target) {
  constexpr std::size_t max_strata = 10;
  constexpr std::size_t min_rows_each = 10;
  Rows rows = consecutive_rows(0, table.file_rows().train);
  sort_rows(rows, [&](std::uint32_t row) { return table.row(row)[target.slot]; });

  std::vector<Rows> strata(std::clamp(rows.size() / min_rows_each, std::size_t{1}, max_strata));
  for (std::size_t rank = 0; rank < rows.size(); ++rank) {
    strata[rank * strata.size() / rows.size()].push_back(rows[rank]);
  }
  return strata;
}

/// Shuffled rows with like targets, from whose end held-out rows are taken.
struct Stratum {
  Rows rows;
  /// Before any were taken.
  double size = 0;
};

using Duplicates = std::vector<Duplicate>;

/// A split by groups or times has its own rule for what belongs together.
Duplicates duplicates_for(const Table& table, const DataOptions& options) {
  const SplitKind kind = options.split_kind();
  const bool is_drawn = kind == SplitKind::stratified || kind == SplitKind::random;
  return options.group_duplicates && is_drawn ? find_duplicates(table) : Duplicates();
}

/// Adds to sorted rows their copies.
void add_duplicates(Rows& rows, const Duplicates& duplicates) {
  const auto originals = std::ssize(rows);
  for (const auto [row, original] : duplicates) {
    if (std::binary_search(rows.begin(), rows.begin() + originals, original)) {
      rows.push_back(row);
    }
  }
  std::inplace_merge(rows.begin(), rows.begin() + originals, rows.end());
}

/// Without the duplicates, which follow their originals.
std::vector<Stratum> shuffled_strata(const Table& table, const DataOptions& options,
                                     const Duplicates& duplicates) {
  const Column& target = *table.targets().front();
  std::vector<Rows> groups;
  if (options.split_kind() == SplitKind::random) {
    groups.push_back(consecutive_rows(0, table.file_rows().train));
  } else if (target.kind == ColumnKind::categorical) {
    groups = strata_by_class(table, target);
  } else {
    groups = strata_by_quantile(table, target);
  }
  Random random(options.split_seed, "split");
  std::vector<Stratum> strata;
  for (Rows& rows : groups) {
    std::erase_if(rows, [&](std::uint32_t row) {
      return std::ranges::binary_search(duplicates, row, {}, &Duplicate::row);
    });
    random.shuffle(std::span(rows));
    const auto size = static_cast<double>(rows.size());
    strata.push_back({std::move(rows), size});
  }
  return strata;
}

/// What rounding costs one stratum is made up by the next, so the total is right too.
Rows draw_fraction(std::vector<Stratum>& strata, double fraction, std::string_view key) {
  Rows drawn;
  double owed = 0;
  for (auto& [rows, size] : strata) {
    owed += fraction * size;
    const double most = std::min(std::ceil(fraction * size), static_cast<double>(rows.size() - 1));
    const double count = std::clamp(std::round(owed), 0.0, most);
    owed -= count;
    const auto first = rows.end() - static_cast<std::ptrdiff_t>(count);
    drawn.insert(drawn.end(), first, rows.end());
    rows.erase(first, rows.end());
  }
  if (fraction > 0 && drawn.empty()) {
    refuse_fraction(key, fraction, "too few rows, or too few of each class");
  }
  return drawn;
}

Split split_by_strata(const Table& table, const DataOptions& options,
                      const Duplicates& duplicates) {
  std::vector<Stratum> strata = shuffled_strata(table, options, duplicates);
  Split split;
  // The test rows come first, so that they stay the same whatever the validation fraction.
  split.test = draw_fraction(strata, options.test.fraction, "data.test");
  split.validation = draw_fraction(strata, options.validation.fraction, "data.validation");
  split.train.reserve(table.file_rows().train - split.test.size() - split.validation.size());
  for (const Stratum& stratum : strata) {
    split.train.insert(split.train.end(), stratum.rows.begin(), stratum.rows.end());
  }
  return split;
}

/// A row's place in time, or its group's in a random order.
using RowKey = std::function<double(std::uint32_t row)>;

RowKey split_key(const Table& table, const DataOptions& options) {
  const std::optional<std::string>& name = options.group ? options.group : options.time;
  if (!name) {
    return [](std::uint32_t row) { return row; };
  }
  const Column* column = &table.at(*name);
  const Random random(options.split_seed, "groups");
  return [&table, column, random](std::uint32_t row) {
    const double value = column->value_in(table.row(row));
    if (std::isnan(value)) {
      throw SettingError(column->role == Role::group ? "data.group" : "data.time",
                         fmt::format("the split needs a cell of column {} in every row, and row {} "
                                     "of the training rows has none; fill it in, or remove the row",
                                     quote(column->name), row + 1));
    }
    return column->role == Role::group ? random.fork(static_cast<std::uint64_t>(value)).uniform()
                                       : value;
  };
}

/// Takes about `count` rows off the end, cutting at the nearest change of the key.
Rows take_last(Rows& rows, double count, const RowKey& key_of) {
  const auto wanted = std::clamp<std::ptrdiff_t>(std::llround(count), 1, std::ssize(rows));
  const auto ideal = rows.end() - wanted;
  const auto [before, after] = std::ranges::equal_range(rows, key_of(*ideal), {}, key_of);
  const bool cut_before = after == rows.end() || ideal - before <= after - ideal;
  const auto cut = cut_before && before != rows.begin() ? before : after;
  Rows taken(cut, rows.end());
  rows.erase(cut, rows.end());
  return taken;
}

Split split_by_key(const Table& table, const DataOptions& options) {
  const RowKey key_of = split_key(table, options);
  Split split;
  split.train = consecutive_rows(0, table.file_rows().train);
  sort_rows(split.train, key_of);
  const auto total = static_cast<double>(split.train.size());
  const auto draw = [&](double fraction, std::string_view key) {
    Rows drawn = fraction > 0 ? take_last(split.train, fraction * total, key_of) : Rows();
    if (fraction > 0 && drawn.empty()) {
      refuse_fraction(key, fraction, "too few distinct groups or times among the rows");
    }
    return drawn;
  };
  split.test = draw(options.test.fraction, "data.test");
  split.validation = draw(options.validation.fraction, "data.validation");
  return split;
}

/// Dealt like cards, on from one stratum to the next, so that neither the folds' sizes nor their
/// shares of a stratum differ by more than a row. `rows` are sorted.
std::vector<Rows> deal_strata(const std::vector<Stratum>& strata, const Rows& rows,
                              std::size_t folds) {
  std::vector<Rows> hands(folds);
  std::size_t dealt = 0;
  for (const Stratum& stratum : strata) {
    for (const std::uint32_t row : stratum.rows) {
      if (std::ranges::binary_search(rows, row)) {
        hands[dealt++ % folds].push_back(row);
      }
    }
  }
  return hands;
}

/// Each group in turn goes to the fold that has the fewest rows.
std::vector<Rows> deal_groups(const RowKey& key_of, const Rows& rows, std::size_t folds) {
  std::map<double, Rows> groups;
  for (const std::uint32_t row : rows) {
    groups[key_of(row)].push_back(row);
  }
  std::vector<Rows> hands(folds);
  for (const auto& [key, group] : groups) {
    Rows& smallest = *std::ranges::min_element(hands, {}, &Rows::size);
    smallest.insert(smallest.end(), group.begin(), group.end());
  }
  return hands;
}

Split split_with(const Table& table, const DataOptions& options, const Duplicates& duplicates) {
  const RowCounts& counts = table.file_rows();
  DataOptions drawn = options;
  drawn.validation.fraction = counts.validation > 0 ? 0 : options.validation.fraction;
  drawn.test.fraction = counts.test > 0 ? 0 : options.test.fraction;
  const SplitKind kind = options.split_kind();
  Split split = kind == SplitKind::grouped || kind == SplitKind::time
                    ? split_by_key(table, drawn)
                    : split_by_strata(table, drawn, duplicates);
  for (Rows* part : {&split.train, &split.validation, &split.test}) {
    restore_order(*part, counts.train);
    add_duplicates(*part, duplicates);
  }
  if (counts.validation > 0) {
    split.validation = consecutive_rows(counts.train, counts.validation);
  }
  if (counts.test > 0) {
    split.test = consecutive_rows(counts.train + counts.validation, counts.test);
  }
  return split;
}

}  // namespace

Split union_of(const std::vector<Split>& splits) {
  Split all;
  for (const Split& split : splits) {
    for (const auto part : {&Split::train, &Split::validation, &Split::test}) {
      Rows both;
      std::ranges::set_union(all.*part, split.*part, std::back_inserter(both));
      all.*part = std::move(both);
    }
  }
  return all;
}

Split split_rows(const Table& table, const DataOptions& options) {
  const bool draws_rows = options.validation.fraction > 0 || options.test.fraction > 0;
  return split_with(table, options, draws_rows ? duplicates_for(table, options) : Duplicates());
}

std::size_t count_groups(const Table& table, DataOptions options) {
  options.validation = {};
  const RowKey key_of = split_key(table, options);
  std::set<double> keys;
  for (const std::uint32_t row : split_rows(table, options).train) {
    keys.insert(key_of(row));
  }
  return keys.size();
}

std::vector<Split> split_into_folds(const Table& table, const DataOptions& options,
                                    std::size_t folds) {
  if (options.split_kind() == SplitKind::time) {
    throw SettingError("train.folds",
                       "folds would train on rows that are later than those they are judged on, "
                       "which a split by time forbids; set train.folds: none, or remove the time "
                       "split");
  }
  const Duplicates duplicates = duplicates_for(table, options);
  const Split whole = split_with(table, options, duplicates);
  const bool is_grouped = options.split_kind() == SplitKind::grouped;
  std::vector<Rows> hands =
      is_grouped ? deal_groups(split_key(table, options), whole.train, folds)
                 : deal_strata(shuffled_strata(table, options, duplicates), whole.train, folds);
  if (const auto filled = std::ranges::count_if(hands, std::not_fn(&Rows::empty));
      filled < std::ssize(hands)) {
    throw SettingError("train.folds",
                       fmt::format("{} folds need as many {} to train on, and there are {}; use "
                                   "fewer folds",
                                   folds, is_grouped ? "groups" : "rows", filled));
  }
  std::vector<Split> splits;
  for (Rows& held_out : hands) {
    std::ranges::sort(held_out);
    add_duplicates(held_out, duplicates);
    Rows rest;
    rest.reserve(whole.train.size() - held_out.size());
    std::ranges::set_difference(whole.train, held_out, std::back_inserter(rest));
    splits.push_back({std::move(rest), std::move(held_out), whole.test});
  }
  return splits;
}

}  // namespace descent
