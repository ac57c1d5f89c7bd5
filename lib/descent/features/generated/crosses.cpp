#include "descent/features/generated/crosses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

#include "descent/core/options.hpp"
#include "descent/core/text.hpp"
#include "descent/features/generated/cell_statistics.hpp"
#include "descent/features/moments.hpp"
#include "descent/features/saved_value.hpp"

namespace descent {
namespace {

using ColumnSet = std::vector<std::size_t>;
using Cells = CellStatistics::Cells;

/// The cells of any columns in some rows. Those of the last columns are kept, for their next
/// output.
class CellFinder {
 public:
  CellFinder(const RowSet& rows, const std::vector<CategoryEncoding>& sources) : rows_(rows) {
    for (const CategoryEncoding& source : sources) {
      lookups_.push_back(source.bind(rows.table().at(source.name)));
    }
  }

  const Cells& cells_of(const CrossFeature& cross) {
    if (cross.columns != columns_) {
      std::vector<std::int64_t> keys(rows_.size());
      std::ranges::transform(rows_.rows(), keys.begin(), [&](std::uint32_t row) {
        return cross.key_of(lookups_, rows_.table().row(row).data());
      });
      cells_ = Cells::of(keys);
      columns_ = cross.columns;
    }
    return cells_;
  }

 private:
  const RowSet& rows_;
  std::vector<CodeLookup> lookups_;
  ColumnSet columns_;
  Cells cells_;
};

/// A beam search: the most promising sets of each size get one more of the most promising columns.
std::vector<ColumnSet> promising_sets(std::size_t columns,
                                      const std::function<double(const ColumnSet&)>& promise_of) {
  constexpr std::array<std::size_t, 2> beam_widths{16, 8};
  const auto best_of = [&](const std::set<ColumnSet>& sets, std::size_t count) {
    std::vector<std::pair<double, ColumnSet>> ranked;
    std::ranges::transform(sets, std::back_inserter(ranked),
                           [&](const ColumnSet& set) { return std::pair(-promise_of(set), set); });
    std::ranges::sort(ranked);
    std::vector<ColumnSet> best;
    std::ranges::copy(ranked | std::views::take(count) | std::views::values,
                      std::back_inserter(best));
    return best;
  };
  std::set<ColumnSet> level;
  for (std::size_t column = 0; column < columns; ++column) {
    level.insert({column});
  }
  const std::vector<ColumnSet> singles = best_of(level, beam_widths[0]);
  std::vector<ColumnSet> all = singles;
  for (const std::size_t width : beam_widths) {
    std::set<ColumnSet> next;
    for (const ColumnSet& set : best_of(level, width)) {
      for (const ColumnSet& single : singles) {
        ColumnSet larger;
        std::ranges::set_union(set, single, std::back_inserter(larger));
        if (larger.size() > set.size()) {
          next.insert(larger);
        }
      }
    }
    level = next;
    all.insert(all.end(), level.begin(), level.end());
  }
  return all;
}

std::vector<CrossFeature> choose_crosses(const std::vector<CategoryEncoding>& sources,
                                         Screen& screen, std::size_t most,
                                         const DataOptions& options) {
  const CellStatistics statistics(screen.sample(), options);
  CellFinder finder(screen.sample(), sources);
  const auto values_of = [&](const CrossFeature& cross) {
    return statistics.measure(finder.cells_of(cross), cross.output).of_row;
  };
  const auto promise_of = [&](const ColumnSet& set) {
    const double own = screen.gain_of(
        values_of({set, statistics.outputs() > 0 ? std::optional(0) : std::nullopt}));
    return own + (set.size() == 1
                      ? screen.gain_of(screen.sample().table().at(sources[set.front()].name))
                      : 0);
  };
  std::vector<CrossFeature> candidates;
  for (const ColumnSet& set : promising_sets(sources.size(), promise_of)) {
    candidates.push_back({set});
    for (std::size_t output = 0; output < statistics.outputs(); ++output) {
      candidates.push_back({set, output});
    }
  }
  std::vector<CrossFeature> chosen;
  const auto write_values = [&](std::size_t candidate, std::span<float> values) {
    std::ranges::copy(values_of(candidates[candidate]), values.begin());
  };
  for (const auto [candidate, gain] : screen.choose(candidates.size(), write_values, most)) {
    chosen.emplace_back(candidates[candidate]).gain = gain;
  }
  return chosen;
}

/// Gives the cross its keys and values, and returns the rows' own values.
std::vector<float> fit_values(CrossFeature& cross, const Cells& cells,
                              const CellStatistics& statistics) {
  auto [of_row, of_cell] = statistics.measure(cells, cross.output);
  CellMoments moments;
  std::ranges::for_each(of_row, [&](float value) { moments.add(value, 1); });
  const auto standardised = [mean = moments.mean(), scale = std::max(moments.deviation(), 1e-3)](
                                float value) { return static_cast<float>((value - mean) / scale); };
  std::vector<std::pair<std::int64_t, float>> kept;
  for (std::size_t cell = 0; cell < of_cell.size(); ++cell) {
    kept.insert(kept.end(), of_cell[cell] != 0 ? 1 : 0,
                {cells.keys[cell], standardised(of_cell[cell])});
  }
  std::ranges::sort(kept);
  std::ranges::copy(kept | std::views::keys, std::back_inserter(cross.keys));
  std::ranges::copy(kept | std::views::values, std::back_inserter(cross.values));
  cross.values.push_back(standardised(0));
  std::ranges::transform(of_row, of_row.begin(), standardised);
  return of_row;
}

}  // namespace

std::int64_t CrossFeature::key_of(const std::vector<CodeLookup>& sources,
                                  const float* cells) const {
  std::int64_t key = 0;
  for (const std::size_t column : columns) {
    key = key * radix + sources[column].code_in(cells) + 1;
  }
  return key;
}

float CrossFeature::value_of(std::int64_t key) const {
  const auto found = std::ranges::lower_bound(keys, key);
  return found != keys.end() && *found == key ? values[found - keys.begin()] : values.back();
}

std::string CrossFeature::name(const std::vector<CategoryEncoding>& sources) const {
  std::vector<std::string> names;
  std::ranges::transform(columns, std::back_inserter(names),
                         [&](std::size_t column) { return sources[column].name; });
  return fmt::format("{} by {}", output ? "target mean" : "count", join(names, " and "));
}

Value CrossFeature::to_value(std::vector<float>& floats) const {
  // A float holds one digit of a key exactly.
  for (const std::int64_t key : keys) {
    std::int64_t unit = std::int64_t{1}
                        << (std::countr_zero<std::uint64_t>(radix) * (columns.size() - 1));
    for (; unit > 0; unit /= radix) {
      floats.push_back(static_cast<float>(key / unit % radix));
    }
  }
  floats.insert(floats.end(), values.begin(), values.end());
  return Value::map({{"columns", Value::list_of(columns)},
                     {"output", output ? Value(*output) : Value()},
                     {"keys", keys.size()},
                     {"gain", gain}});
}

CrossFeature CrossFeature::from_value(const Value& value, std::span<const float>& floats) {
  const auto read_place = [](const Value& place) {
    return static_cast<std::size_t>(place.integer());
  };
  const Value& output = value.at("output");
  CrossFeature cross{.columns = read_each(value.at("columns"), read_place),
                     .output = output.is_null() ? std::nullopt : std::optional(read_place(output)),
                     .gain = value.at("gain").number()};
  const std::size_t count = read_place(value.at("keys"));
  const std::size_t digits = cross.columns.size();
  require_saved(
      digits >= 1 && digits <= 3 && count < floats.size() && count * (digits + 1) < floats.size(),
      "it lacks the values of a cross");
  cross.keys.resize(count);
  for (std::size_t i = 0; i < count * digits; ++i) {
    require_saved(floats[i] >= 0 && floats[i] < radix, "a cross has no such category");
    cross.keys[i / digits] = cross.keys[i / digits] * radix + static_cast<std::int64_t>(floats[i]);
  }
  std::ranges::copy(floats.subspan(count * digits, count + 1), std::back_inserter(cross.values));
  floats = floats.subspan(count * (digits + 1) + 1);
  require_saved(std::ranges::adjacent_find(cross.keys, std::greater_equal()) == cross.keys.end() &&
                    std::ranges::all_of(cross.values, [](float x) { return std::isfinite(x); }),
                "a cross's keys must rise, and its values be finite");
  return cross;
}

FittedCrosses fit_crosses(const RowSet& rows, const std::vector<CategoryEncoding>& sources,
                          Screen& screen, std::size_t most, const DataOptions& options) {
  if (most == 0 || sources.empty()) {
    return {};
  }
  FittedCrosses fitted{choose_crosses(sources, screen, most, options), {}};
  const std::size_t count = fitted.features.size();
  fitted.out_of_fold.resize(rows.size() * count);
  const CellStatistics statistics(rows, options);
  CellFinder finder(rows, sources);
  for (std::size_t i = 0; i < count; ++i) {
    const std::vector<float> own =
        fit_values(fitted.features[i], finder.cells_of(fitted.features[i]), statistics);
    for (std::size_t row = 0; row < own.size(); ++row) {
      fitted.out_of_fold[row * count + i] = own[row];
    }
  }
  return fitted;
}

}  // namespace descent
