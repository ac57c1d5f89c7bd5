#include "descent/model/explain/background.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/features/category_encoding.hpp"
#include "descent/model/batch_predictor.hpp"
#include "descent/table/forms.hpp"
#include "descent/table/split/row_sample.hpp"

namespace descent {
namespace {

/// One cell of the sampled training rows.
struct SampledCell {
  /// As the model's schema has them.
  std::vector<float> cells;
  std::vector<std::uint8_t> bins;
  std::size_t bin_count = 0;
};

SampledCell sample_cell(const Histogram& histogram, const Column& own, const Table& table,
                        const Rows& rows) {
  const BinLookup lookup(histogram.bins, table);
  const std::vector<std::int32_t> places =
      places_among(table.at(own.name).categories, own.categories);
  // Any other category is an unknown one, but an unknown text would need its words.
  const float other =
      own.kind == ColumnKind::text ? NAN : static_cast<float>(own.categories.size());
  SampledCell sampled{.cells = {}, .bins = {}, .bin_count = histogram.bins.count()};
  for (const std::uint32_t row : rows) {
    float cell = table.row(row)[lookup.slot()];
    if (own.has_categories() && !std::isnan(cell)) {
      const std::int32_t place =
          places[std::min(static_cast<std::size_t>(cell), places.size() - 1)];
      cell = place == unseen_category ? other : static_cast<float>(place);
    }
    sampled.cells.push_back(cell);
    sampled.bins.push_back(static_cast<std::uint8_t>(lookup.bin_of(table.row(row))));
  }
  return sampled;
}

/// Their mutual information, times the rows, less what chance gives (Akaike's correction).
double dependence(const SampledCell& first, const SampledCell& second) {
  constexpr std::size_t max_rows = 2000;
  const std::size_t stride = first.bins.size() / max_rows + 1;
  std::vector<double> both(first.bin_count * second.bin_count);
  std::vector<double> of_first(first.bin_count);
  std::vector<double> of_second(second.bin_count);
  double rows = 0;
  for (std::size_t row = 0; row < first.bins.size(); row += stride, ++rows) {
    ++both[first.bins[row] * second.bin_count + second.bins[row]];
    ++of_first[first.bins[row]];
    ++of_second[second.bins[row]];
  }
  double sum = 0;
  for (std::size_t i = 0; i < both.size(); ++i) {
    const double expected = of_first[i / second.bin_count] * of_second[i % second.bin_count] / rows;
    sum += both[i] > 0 ? both[i] * std::log(both[i] / expected) - 0.5 : 0;
  }
  return sum;
}

/// The places of some items in the order of a key. Equal ones come in a random order.
template <class Key>
Rows ordered_by(std::size_t count, Random random, const Key& key) {
  Rows order = consecutive_rows(0, count);
  random.shuffle(std::span(order));
  std::ranges::stable_sort(order, {}, key);
  return order;
}

/// Numbers in their order, and then missing and odd cells by their form.
std::pair<float, std::uint32_t> rank_of(float cell) {
  return std::isnan(cell) ? std::pair(HUGE_VALF, std::bit_cast<std::uint32_t>(cell) & 0x3F'FFFFU)
                          : std::pair(cell, 0U);
}

/// The middle of the part at this place, if so many items are cut into so many equal parts.
std::size_t middle_of_part(std::size_t place, std::size_t parts, std::size_t items) {
  return (2 * place + 1) * items / (2 * parts);
}

/// Evenly spaced quantiles. That of a number is the mean of the cells around it.
std::vector<float> typical_cells(std::vector<float> cells, const Column& column,
                                 std::size_t count) {
  constexpr std::size_t min_rows = 5;
  std::ranges::sort(cells, {}, rank_of);
  const std::size_t numbers = std::ranges::count_if(cells, [](float x) { return !std::isnan(x); });
  const std::size_t span = std::min(std::max(cells.size() / count, min_rows), numbers);
  std::vector<float> typical(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t middle = middle_of_part(i, count, cells.size());
    typical[i] = cells[middle];
    if (!column.has_categories() && middle < numbers) {
      const auto near = std::span(cells).subspan(
          std::min(middle - std::min(middle, span / 2), numbers - span), span);
      const double mean =
          std::accumulate(near.begin(), near.end(), 0.0) / static_cast<double>(span);
      typical[i] = static_cast<float>(column.kind == ColumnKind::date ? std::round(mean) : mean);
    }
  }
  return typical;
}

/// For each synthetic row, the sampled row whose cell it follows. Both kinds of row are ordered by
/// the parent's bin, and matched in that order.
Rows draw_donors(const SampledCell& own, const SampledCell& parent, const Rows& parents_donors,
                 Random random) {
  const std::size_t stride = own.cells.size() / 2048 + 1;
  const Rows real = ordered_by(own.cells.size() / stride, random.fork(0), [&](std::uint32_t i) {
    return std::pair(parent.bins[i * stride], rank_of(own.cells[i * stride]));
  });
  const Rows synthetic = ordered_by(parents_donors.size(), random.fork(1), [&](std::uint32_t row) {
    return parent.bins[parents_donors[row]];
  });
  Rows donors(synthetic.size());
  for (std::size_t i = 0; i < synthetic.size(); ++i) {
    donors[synthetic[i]] =
        static_cast<std::uint32_t>(stride * real[middle_of_part(i, synthetic.size(), real.size())]);
  }
  return donors;
}

/// An odd cell is `f` and the place of its form.
std::string spell_cell(float cell) {
  const std::optional<std::size_t> form = form_in(cell);
  return form ? fmt::format("f{}", *form) : (std::isnan(cell) ? "" : fmt::format("{}", cell));
}

float read_spelt_cell(const std::string& text, const Column& column) {
  const bool is_form = text.starts_with('f');
  float number = NAN;
  const char* end = text.data() + text.size();
  const bool is_read = std::from_chars(text.data() + (is_form ? 1 : 0), end, number).ptr == end;
  const std::size_t places =
      is_form ? column.forms.size()
              : column.categories.size() + (column.kind == ColumnKind::text ? 0 : 1);
  const bool is_place = is_form || (column.has_categories() && !text.empty());
  if (!is_read || (is_place && !(number >= 0 && number < static_cast<float>(places)))) {
    throw InputError("the model's background rows are damaged; restore its file");
  }
  return is_form ? cell_of_form(static_cast<std::size_t>(number)) : number;
}

std::string synthesize(const Model& model, const RowSet& rows) {
  constexpr std::size_t max_width = 4096;
  const std::size_t width = model.histograms.size();
  if (width == 0 || width > max_width) {
    return {};
  }
  // A wide table gets few synthetic rows, so fewer real rows and candidate parents serve it.
  const std::size_t max_parents = std::clamp<std::size_t>(12'288 / width, 4, 48);
  const Rows sample =
      sample_of_rows(rows.rows(), std::clamp<std::size_t>(200'000 / width, 256, 8192));
  const std::size_t count = background_size(width);
  const Table inputs(*model.schema);
  std::vector<SampledCell> sampled;
  std::vector<Rows> donors;
  std::string text;
  for (const Histogram& histogram : model.histograms) {
    const Column& column = inputs.at(histogram.bins.column);
    const std::size_t index = sampled.size();
    const SampledCell& own =
        sampled.emplace_back(sample_cell(histogram, column, rows.table(), sample));
    const Random random = Random(0, "background").fork(index);
    std::pair<double, std::size_t> parent{-HUGE_VAL, 0};
    for (std::size_t other = index - std::min(index, max_parents); other < index; ++other) {
      parent = std::max(parent, {dependence(own, sampled[other]), other});
    }
    // The first cell is its own parent, with one bin for all synthetic rows.
    donors.push_back(draw_donors(own, sampled[parent.second],
                                 index == 0 ? Rows(count) : donors[parent.second], random));
    // The donors only give the order. So the distribution is exact, and no cell is a real one.
    const Rows order = ordered_by(count, random.fork(2), [&](std::uint32_t row) {
      return rank_of(own.cells[donors.back()[row]]);
    });
    std::vector<std::string> line(count);
    for (std::size_t rank = 0; const float cell : typical_cells(own.cells, column, count)) {
      line[order[rank++]] = spell_cell(cell);
    }
    text += (index == 0 ? "" : "\n") + join(line, ",");
  }
  return text;
}

float cell_of_bin(const Histogram& histogram, const Column& column, std::size_t bin) {
  if (bin + 1 == histogram.counts.size()) {
    return NAN;
  }
  if (!column.has_categories()) {
    return static_cast<float>(histogram.medians[bin]);
  }
  const std::vector<std::string>& named = histogram.bins.categories;
  const auto found = bin < named.size() ? std::ranges::find(column.categories, named[bin])
                                        : column.categories.end();
  const bool lacks_text = found == column.categories.end() && column.kind == ColumnKind::text;
  return lacks_text ? NAN : static_cast<float>(found - column.categories.begin());
}

/// Evenly spaced quantiles, in an order of the column's own (a Latin hypercube).
std::vector<float> cells_of_histogram(const Histogram& histogram, const Column& column,
                                      std::size_t count) {
  std::vector<std::size_t> below(histogram.counts.size());
  std::partial_sum(histogram.counts.begin(), histogram.counts.end(), below.begin());
  std::vector<float> cells(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto bin = std::ranges::upper_bound(below, middle_of_part(i, count, below.back()));
    cells[i] = cell_of_bin(histogram, column, bin - below.begin());
  }
  Random(0, column.name).shuffle(std::span(cells));
  return cells;
}

/// A sample that has each value of the first target in its true share.
Rows sample_by_target(const RowSet& rows, std::size_t most) {
  const Table& table = rows.table();
  const Rows pool = sample_of_rows(rows.rows(), 32 * most);
  const std::size_t slot = table.targets().front()->slot;
  const Rows order = ordered_by(pool.size(), {0, "mean"},
                                [&](std::uint32_t i) { return rank_of(table.row(pool[i])[slot]); });
  Rows sample(std::min(most, pool.size()));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample[i] = pool[order[middle_of_part(i, sample.size(), pool.size())]];
  }
  return sample;
}

}  // namespace

void Background::declare(Options& options) {
  options.add("cells", cells, "Of the synthetic rows.");
  options.add("mean", mean, "Of the predictions.");
}

std::size_t background_size(std::size_t width) {
  return std::clamp<std::size_t>(16'384 / width, 32, 512);
}

Background make_background(const Model& model, const RowSet& rows) {
  double weights = 0;
  for (const Model::Network& network : model.networks) {
    for (const Variable& variable : network.variables) {
      weights += static_cast<double>(variable.value.size() * network.architecture.heads);
    }
  }
  // The mean costs a small part of one epoch, and of a large model no more than a moment.
  const std::size_t most_predicted =
      std::clamp<std::size_t>(static_cast<std::size_t>(4e9 / weights), 256,
                              std::clamp<std::size_t>(rows.size() / 16, 2048, 16'384));
  Background background{
      synthesize(model, rows),
      mean_prediction(model, rows.table(), sample_by_target(rows, most_predicted))};
  if (!std::ranges::all_of(background.mean, [](double mean) { return std::isfinite(mean); })) {
    background.mean.clear();
  }
  return background;
}

EditableTable background_rows(const Model& model, const Table& inputs) {
  if (model.histograms.empty()) {
    throw InputError(
        "this model has no histograms of its training rows, which explaining needs; give some of "
        "those rows as the background, or train it again with this version");
  }
  const std::string& stored = model.background.cells;
  const std::vector<std::string> lines = split(stored, '\n');
  EditableTable rows(inputs, stored.empty() ? background_size(model.histograms.size())
                                            : split(lines.front(), ',').size());
  for (std::size_t index = 0; index < model.histograms.size(); ++index) {
    const Histogram& histogram = model.histograms[index];
    const Column& column = inputs.at(histogram.bins.column);
    std::vector<float> cells = cells_of_histogram(histogram, column, rows.rows());
    if (!stored.empty()) {
      std::vector<std::string> texts = split(index < lines.size() ? lines[index] : "", ',');
      texts.resize(rows.rows(), "lost");
      std::ranges::transform(texts, cells.begin(), [&](const std::string& text) {
        return read_spelt_cell(text, column);
      });
    }
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      rows.row(row)[column.slot + histogram.bins.part] = cells[row];
    }
  }
  return rows;
}

std::vector<double> mean_prediction(const Model& model, const Table& table, const Rows& rows) {
  std::vector<double> mean(model.outputs());
  ThreadPool pool(table.threads());
  BatchPredictor(model, table, pool)
      .for_rows(rows, [&](std::size_t, std::span<const double> values) {
        for (std::size_t output = 0; output < mean.size(); ++output) {
          mean[output] += values[output] / static_cast<double>(rows.size());
        }
      });
  return mean;
}

}  // namespace descent
