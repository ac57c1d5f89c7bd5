#include "descent/data/split.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/core/error.hpp"
#include "descent/core/random.hpp"

namespace descent {
namespace {

Rows consecutive_rows(std::size_t first, std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<std::uint32_t>(first));
  return rows;
}

std::vector<Rows> strata_by_class(const Table& table, const Column& target) {
  std::vector<Rows> strata(target.categories.size());
  for (std::uint32_t row = 0; row < table.file_rows().train; ++row) {
    strata[static_cast<std::size_t>(table.row(row)[target.slot])].push_back(row);
  }
  return strata;
}

std::vector<Rows> strata_by_quantile(const Table& table, const Column& target) {
  constexpr std::size_t most_strata = 10;
  constexpr std::size_t fewest_rows_each = 10;
  Rows rows = consecutive_rows(0, table.file_rows().train);
  std::vector<float> values(rows.size());
  for (const std::uint32_t row : rows) {
    values[row] = table.row(row)[target.slot];
  }
  std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return values[row]; });

  std::vector<Rows> strata(std::clamp(rows.size() / fewest_rows_each, std::size_t{1}, most_strata));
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

std::vector<Stratum> shuffled_strata(const Table& table, std::int64_t seed) {
  const Column& target = *std::ranges::find(table.columns(), Role::target, &Column::role);
  std::vector<Rows> groups = target.kind == ColumnKind::categorical
                                 ? strata_by_class(table, target)
                                 : strata_by_quantile(table, target);
  Random random(seed, "split");
  std::vector<Stratum> strata;
  for (Rows& rows : groups) {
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
    throw InputError(
        fmt::format("{}: there are too few rows, or too few of each class, to hold out {} of "
                    "them; raise it, or set it to 0",
                    key, fraction));
  }
  std::ranges::sort(drawn);
  return drawn;
}

}  // namespace

Split split_rows(const Table& table, const DataOptions& options) {
  const RowCounts& counts = table.file_rows();
  std::vector<Stratum> strata = shuffled_strata(table, options.split_seed);
  Split split;
  // The test rows come first, so that they stay the same whatever the validation fraction.
  split.test = counts.test > 0 ? consecutive_rows(counts.train + counts.validation, counts.test)
                               : draw_fraction(strata, options.test.fraction, "data.test");
  split.validation = counts.validation > 0
                         ? consecutive_rows(counts.train, counts.validation)
                         : draw_fraction(strata, options.validation.fraction, "data.validation");
  for (const Stratum& stratum : strata) {
    split.train.insert(split.train.end(), stratum.rows.begin(), stratum.rows.end());
  }
  std::ranges::sort(split.train);
  return split;
}

}  // namespace descent
