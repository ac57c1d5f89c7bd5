#include "descent/table/split/time_split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/table/setting_error.hpp"
#include "descent/table/split/clusters.hpp"

namespace descent {
namespace {

/// Equal keys keep the file's order.
void sort_rows(Rows& rows, const std::vector<double>& keys) {
  std::ranges::sort(rows, {}, [&](std::uint32_t row) { return std::pair(keys[row], row); });
}

/// Takes about `count` rows off the end of the sorted ones, and cuts at the nearest change of the
/// key. It leaves at least one.
Rows take_last(Rows& rows, double count, const std::vector<double>& keys) {
  const auto wanted = std::clamp<std::ptrdiff_t>(std::llround(count), 1, std::ssize(rows));
  const auto ideal = rows.end() - wanted;
  const auto [before, after] = std::ranges::equal_range(
      rows, keys[*ideal], {}, [&](std::uint32_t row) { return keys[row]; });
  const bool cut_before = after == rows.end() || ideal - before <= after - ideal;
  const auto cut = cut_before && before != rows.begin() ? before : after;
  Rows taken(cut, rows.end());
  rows.erase(cut, rows.end());
  std::ranges::sort(taken);
  return taken;
}

}  // namespace

void refuse_fraction(std::string_view key, double fraction, std::string_view lack) {
  throw SettingError(
      key, fmt::format("there are {}, to hold out {} of them; change it, or set it to 0", lack,
                       fraction));
}

Split split_by_key(const std::vector<double>& keys, const DataOptions& options) {
  Split split{consecutive_rows(0, keys.size())};
  sort_rows(split.train, keys);
  const auto draw = [&](double fraction, std::string_view key) {
    Rows drawn = fraction > 0
                     ? take_last(split.train, fraction * static_cast<double>(keys.size()), keys)
                     : Rows();
    if (fraction > 0 && drawn.empty()) {
      refuse_fraction(key, fraction, "too few distinct groups or times among the rows");
    }
    return drawn;
  };
  split.test = draw(options.test.fraction, "data.test");
  split.validation = draw(options.validation.fraction, "data.validation");
  std::ranges::sort(split.train);
  return split;
}

std::vector<Split> split_by_time(const Table& table, const DataOptions& options,
                                 std::size_t folds) {
  std::vector<double> times(table.file_rows().train);
  const Column* column = options.time ? &table.at(*options.time) : nullptr;
  for (std::uint32_t row = 0; row < times.size(); ++row) {
    times[row] = column != nullptr ? cell_for_split(table, *column, row) : row;
  }
  const Split whole = split_by_key(times, options);
  if (folds == 0) {
    return {whole};
  }
  Rows earlier = whole.train;
  sort_rows(earlier, times);
  std::vector<Split> splits(folds, {.test = whole.test});
  for (std::size_t fold = folds; fold-- > 0;) {
    Split& split = splits[fold];
    split.validation = take_last(
        earlier, static_cast<double>(earlier.size()) / static_cast<double>(fold + 2), times);
    if (split.validation.empty()) {
      throw SettingError(
          "train.folds",
          fmt::format("a backtest of {} folds needs {} windows of time with a like number of rows, "
                      "and the rows have too few distinct times for that; use fewer folds",
                      folds, folds + 1));
    }
    split.train = earlier;
    std::ranges::sort(split.train);
  }
  return splits;
}

}  // namespace descent
