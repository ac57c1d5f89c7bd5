#include "descent/model/explain/explainer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "descent/core/error.hpp"
#include "descent/core/random.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

constexpr std::size_t max_exact_columns = 4;
/// For each row that is explained, unless it has more columns than that.
constexpr std::size_t max_predictions = 96;

std::vector<const Column*> inputs_of(const Table& table) {
  std::vector<const Column*> inputs;
  for (const Column& column : table.columns()) {
    inputs.insert(inputs.end(), column.is_input() ? 1 : 0, &column);
  }
  return inputs;
}

/// One, or an even number, whose quantiles lie evenly around the median.
std::size_t background_count(std::size_t columns) {
  const std::size_t each = columns <= max_exact_columns ? (1U << columns) - 1 : 2 * columns - 1;
  return std::clamp<std::size_t>(max_predictions / each / 2 * 2, 1, 10);
}

float cell_of_bin(const Histogram& histogram, const Column& column, std::size_t bin) {
  if (!column.has_categories()) {
    return static_cast<float>(histogram.medians[bin]);
  }
  const std::vector<std::string>& named = histogram.bins.categories;
  const auto found = bin < named.size() ? std::ranges::find(column.categories, named[bin])
                                        : column.categories.end();
  // Other categories are an unknown one, but an unknown text would need its words.
  const bool lacks_text = found == column.categories.end() && column.kind == ColumnKind::text;
  return lacks_text ? NAN : static_cast<float>(found - column.categories.begin());
}

std::vector<float> typical_cells(const Histogram& histogram, const Column& column,
                                 std::size_t count) {
  std::vector<double> below(histogram.counts.size());
  std::partial_sum(histogram.counts.begin(), histogram.counts.end(), below.begin());
  const double filled_rows = below[below.size() - 2];
  const auto filled =
      static_cast<std::size_t>(std::round(static_cast<double>(count) * filled_rows / below.back()));
  std::vector<float> cells(count, NAN);
  for (std::size_t i = 0; i < filled; ++i) {
    // A lone category is the most frequent one.
    const double level = filled == 1 && column.has_categories()
                             ? 0
                             : (static_cast<double>(i) + 0.5) / static_cast<double>(filled);
    cells[i] = cell_of_bin(histogram, column,
                           std::ranges::upper_bound(below, level * filled_rows) - below.begin());
  }
  return cells;
}

std::optional<std::size_t> explained_output(const OutputHead& head,
                                            const std::optional<std::string>& name) {
  if (name) {
    const auto place = NameIndex(head.names()).find(*name);
    return place ? place
                 : throw InputError(fmt::format("the model has no output {}; {}", quote(*name),
                                                suggest(*name, head.names())));
  }
  const OutputEncoding& encoding = head.encoding();
  if (encoding.targets.size() > 1) {
    throw InputError("the model has several targets; name the one to explain with --output: " +
                     join(head.names()));
  }
  if (encoding.classes.empty()) {
    return head.output_of(0);
  }
  return encoding.classes.size() == 2 ? std::optional(encoding.positive) : std::nullopt;
}

/// The share of all orders of n columns in which one column follows a given set of this size.
double shapley_weight(std::size_t size, std::size_t n) {
  return std::tgamma(size + 1) * std::tgamma(n - size) / std::tgamma(n + 1);
}

}  // namespace

std::vector<std::vector<float>> background_rows(const Model& model, const Table& table) {
  if (model.histograms.empty()) {
    throw InputError(
        "this model has no histograms of its training rows, which explaining needs; train it again "
        "with this version");
  }
  const std::size_t count = background_count(inputs_of(table).size());
  std::vector rows(count, std::vector<float>(table.row(0).size()));
  for (const Histogram& histogram : model.histograms) {
    const Column& column = table.at(histogram.bins.column);
    std::vector<float> cells = typical_cells(histogram, column, count);
    Random(0, column.name).shuffle(std::span(cells));
    for (std::size_t row = 0; row < count; ++row) {
      rows[row][column.slot + histogram.bins.part] = cells[row];
    }
  }
  return rows;
}

Explainer::Explainer(const Model& model, const Table& table,
                     const std::optional<std::string>& output)
    : table_(table),
      inputs_(inputs_of(table)),
      background_(background_rows(model, table)),
      output_(explained_output(model.output_head(), output)),
      mixed_(table),
      predictor_(model, mixed_) {
  const double share = 1 / static_cast<double>(background_.size());
  std::vector<std::size_t> columns(inputs_.size());
  std::iota(columns.begin(), columns.end(), 0);
  add_coalition({0, add_order(columns), columns.size()});
  for (std::size_t background = 0; background < background_.size(); ++background) {
    const std::size_t empty = add_coalition({background, 0, 0});
    terms_.push_back({empty, 0, share});
    if (columns.size() <= max_exact_columns) {
      add_subsets(background, empty);
      continue;
    }
    Random(0, "orders").fork(background).shuffle(std::span(columns));
    const int walks = 2 * columns.size() <= max_predictions + 1 ? 2 : 1;
    for (int walk = 0; walk < walks; ++walk) {
      add_walk(background, empty, columns, share / walks);
      std::ranges::reverse(columns);
    }
  }
}

std::size_t Explainer::add_order(const std::vector<std::size_t>& columns) {
  std::vector<std::uint32_t>& ranks = ranks_.emplace_back(table_.row(0).size(), inputs_.size());
  for (std::size_t rank = 0; rank < columns.size(); ++rank) {
    const Column& column = *inputs_[columns[rank]];
    std::fill_n(&ranks[column.slot], column.width(), rank);
  }
  return ranks_.size() - 1;
}

std::size_t Explainer::add_coalition(Coalition coalition) {
  coalitions_.push_back(coalition);
  return coalitions_.size() - 1;
}

void Explainer::add_subsets(std::size_t background, std::size_t empty) {
  const std::size_t n = inputs_.size();
  for (std::size_t subset = 0; subset < 1U << n; ++subset) {
    std::vector<std::size_t> present;
    for (std::size_t column = 0; column < n; ++column) {
      present.insert(present.end(), subset >> column & 1U, column);
    }
    const std::size_t size = present.size();
    const std::size_t known = size == 0 ? empty : 0;
    const std::size_t coalition =
        size == 0 || size == n ? known : add_coalition({background, add_order(present), size});
    for (std::size_t column = 0; column < n; ++column) {
      const double weight =
          (subset >> column & 1U) != 0 ? shapley_weight(size - 1, n) : -shapley_weight(size, n);
      terms_.push_back({coalition, 1 + column, weight / static_cast<double>(background_.size())});
    }
  }
}

void Explainer::add_walk(std::size_t background, std::size_t empty,
                         const std::vector<std::size_t>& columns, double weight) {
  const std::size_t order = add_order(columns);
  std::size_t before = empty;
  for (std::size_t size = 1; size <= columns.size(); ++size) {
    const std::size_t after = size == columns.size() ? 0 : add_coalition({background, order, size});
    terms_.push_back({after, 1 + columns[size - 1], weight});
    terms_.push_back({std::exchange(before, after), 1 + columns[size - 1], -weight});
  }
}

void Explainer::fill(std::size_t row, const Coalition& coalition, std::span<float> cells) const {
  const std::span<const float> own = table_.row(row);
  const std::span<const float> other = background_[coalition.background];
  const std::span<const std::uint32_t> ranks = ranks_[coalition.order];
  for (std::size_t slot = 0; slot < cells.size(); ++slot) {
    cells[slot] = ranks[slot] < coalition.size ? own[slot] : other[slot];
  }
}

void Explainer::for_rows(const Use& use) {
  const std::size_t width = table_.row(0).size();
  const std::size_t each = coalitions_.size();
  const auto cells = std::make_shared<std::vector<float>>(BatchPredictor::max_rows * width);
  // For the texts that the table's cells stand for.
  mixed_ = table_;
  mixed_.set_rows({cells, cells->data()}, BatchPredictor::max_rows);
  std::vector<double> values(each);
  std::vector<double> results(1 + inputs_.size());
  std::size_t output = 0;
  for (std::size_t first = 0; first < table_.rows() * each; first += BatchPredictor::max_rows) {
    const std::size_t count = std::min(BatchPredictor::max_rows, table_.rows() * each - first);
    for (std::size_t i = 0; i < count; ++i) {
      fill((first + i) / each, coalitions_[(first + i) % each],
           std::span(*cells).subspan(i * width, width));
    }
    predictor_.for_rows(
        consecutive_rows(0, count), [&](std::size_t i, std::span<const double> predicted) {
          const std::size_t coalition = (first + i) % each;
          if (coalition == 0) {
            output = output_ ? *output_ : predictor_.head().predicted_class(predicted);
          }
          values[coalition] = predicted[output];
          if (coalition + 1 == each) {
            std::ranges::fill(results, 0);
            for (const Term& term : terms_) {
              // A contribution's weights sum to 0, so this changes only the rounding.
              results[term.result] +=
                  term.weight * (values[term.coalition] - (term.result > 0 ? values[0] : 0));
            }
            use((first + i) / each, results);
          }
        });
  }
}

}  // namespace descent
