#include "descent/model/explain/explainer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/core/machine.hpp"
#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/model/explain/quadrature.hpp"
#include "descent/table/name_index.hpp"
#include "descent/table/row_stream.hpp"
#include "descent/table/split/row_sample.hpp"

namespace descent {
namespace {

constexpr std::size_t max_exact_columns = 4;
/// So many background rows are walked from. Fewer would do for most models, but not for one whose
/// columns interact strongly. A row that takes all orders counts for four.
constexpr std::size_t max_walked_rows = 64;
/// To choose those, each candidate is walked to so many pilot rows.
constexpr std::size_t pilot_count = 8;

std::optional<std::size_t> explained_output(const OutputHead& head,
                                            const std::optional<std::string>& name) {
  if (name) {
    const auto place = NameIndex(head.names()).find(*name);
    return place ? place
                 : throw InputError(fmt::format("the model has no output {}; {}", quote(*name),
                                                suggest(*name, head.names())));
  }
  const OutputEncoding& encoding = head.encoding();
  if (encoding.targets.size() > 1 && encoding.classes.empty()) {
    throw InputError("the model has several targets; name the output to explain: " +
                     join(head.names()));
  }
  if (encoding.classes.empty()) {
    return head.output_of(0);
  }
  return encoding.classes.size() == 2 ? std::optional(encoding.positive) : std::nullopt;
}

struct ExplainedValue {
  std::size_t output;
  double prediction;
};

std::vector<ExplainedValue> explained_values(const Model& model, const Table& table,
                                             const Rows& rows, std::optional<std::size_t> output) {
  std::vector<ExplainedValue> found;
  BatchPredictor predictor(model, table);
  predictor.for_rows(rows, [&](std::size_t, std::span<const double> values) {
    const std::size_t own = output ? *output : predictor.head().predicted_class(values);
    found.push_back({own, values[own]});
  });
  return found;
}

void subtract_means(MatrixView<double> matrix) {
  for (std::size_t col = 0; col < matrix.cols; ++col) {
    double mean = 0;
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      mean += matrix(row, col) / static_cast<double>(matrix.rows);
    }
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      matrix(row, col) -= mean;
    }
  }
}

}  // namespace

Explainer::Explainer(const Model& model, const std::optional<std::string>& output,
                     std::optional<EditableTable> rows)
    : model_(model),
      output_(explained_output(model.output_head(), output)),
      lacks_texts_(!rows && !model.encoder().texts().empty()),
      background_(rows ? std::move(*rows)
                       : background_rows(model, RowReader(*model.schema).table())),
      inputs_(background_.table().inputs()),
      baselines_(
          rows || model.background.mean.empty()
              ? mean_prediction(model, background_.table(), consecutive_rows(0, background_.rows()))
              : model.background.mean) {
  if (!std::ranges::all_of(baselines_, [](double mean) { return std::isfinite(mean); })) {
    throw InputError("the prediction for a background row is not finite; check their units");
  }
  choose_walks();
}

std::vector<std::string> Explainer::columns() const {
  std::vector<std::string> names(inputs_.size());
  std::ranges::transform(inputs_, names.begin(), &Column::name);
  return names;
}

/// Their weights sum to 1.
std::vector<Explainer::Walk> Explainer::walks_from(std::size_t background_row,
                                                   std::size_t pairs) const {
  std::vector<Walk> walks;
  Rows order = consecutive_rows(0, inputs_.size());
  for (bool is_new = order.size() <= max_exact_columns; is_new;
       is_new = std::ranges::next_permutation(order).found) {
    walks.push_back({background_row, order});
  }
  Random random = Random(0, "orders").fork(background_row);
  for (std::size_t pair = 0; pair < pairs && order.size() > max_exact_columns; ++pair) {
    random.shuffle(std::span(order));
    walks.push_back({background_row, order});
    walks.push_back({background_row, {order.rbegin(), order.rend()}});
  }
  for (Walk& walk : walks) {
    walk.weight = 1 / static_cast<double>(walks.size());
  }
  return walks;
}

void Explainer::choose_walks() {
  const Rows candidates = sample_of_rows(consecutive_rows(0, background_.rows()),
                                         background_size(background_.table().row(0).size()));
  const std::size_t walked_rows = max_walked_rows / (inputs_.size() <= max_exact_columns ? 4 : 1);
  std::vector<WeightedRow> chosen;
  if (candidates.size() > walked_rows) {
    const std::vector<double> deviations = describe_candidates(candidates);
    const std::size_t width = deviations.size() / candidates.size();
    chosen = choose_rows({deviations.data(), candidates.size(), width, width}, walked_rows);
  }
  for (std::size_t row = 0; row < candidates.size() && candidates.size() <= walked_rows; ++row) {
    chosen.push_back({row, 1 / static_cast<double>(candidates.size())});
  }
  for (const auto& [row, weight] : chosen) {
    for (Walk& walk :
         walks_from(candidates[row], std::max<std::size_t>(walked_rows / 2 / chosen.size(), 1))) {
      walk.weight *= weight;
      walks_.push_back(std::move(walk));
    }
  }
}

/// For each candidate, how the contributions that it gives the pilots differ from their mean over
/// all candidates. After each pilot's follows how its prediction differs from the baseline.
std::vector<double> Explainer::describe_candidates(const Rows& candidates) const {
  const Table& table = background_.table();
  const std::vector<ExplainedValue> values = explained_values(model_, table, candidates, output_);
  Rows ranked = consecutive_rows(0, candidates.size());
  std::ranges::stable_sort(ranked, {}, [&](std::uint32_t i) {
    return std::pair(values[i].output, values[i].prediction);
  });
  const std::size_t each = inputs_.size() + 1;
  std::vector<double> cells(candidates.size() * pilot_count * each);
  const MatrixView<double> deviations{cells.data(), candidates.size(), pilot_count * each,
                                      pilot_count * each};
  std::vector<std::vector<Walk>> walks;
  for (const std::uint32_t row : candidates) {
    walks.push_back(walks_from(row, 1));
  }
  ThreadPool(std::min(pilot_count, usable_cores())).run(pilot_count, [&](std::size_t index) {
    // The pilots are spread over the predictions and their classes.
    const std::size_t pilot = ranked[ranked.size() * (4 * index + 3) / (4 * pilot_count)];
    const std::size_t output = values[pilot].output;
    const MatrixView<double> own = deviations.col_range(index * each, each);
    std::vector<Task> tasks;
    for (std::size_t row = 0; row < candidates.size(); ++row) {
      for (const Walk& walk : walks[row]) {
        tasks.push_back({&walk, candidates[pilot], output, own.row(row).subspan(1)});
      }
    }
    RowMixer mixer(model_, table);
    take_walks(mixer, table, tasks);
    // The contributions sum to the pilot's prediction less the candidate's.
    for (std::size_t row = 0; row < own.rows; ++row) {
      own(row, 0) = values[pilot].prediction - baselines_[output] -
                    std::reduce(own.row(row).begin() + 1, own.row(row).end());
    }
    subtract_means(lacks_texts_ ? own : own.col_range(1, inputs_.size()));
  });
  return cells;
}

void Explainer::take_walks(RowMixer& mixer, const Table& table, std::span<const Task> tasks) const {
  for (std::size_t first = 0; first < tasks.size(); first += mixer.max_pairs()) {
    const auto batch = tasks.subspan(first, std::min(mixer.max_pairs(), tasks.size() - first));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      mixer.set_pair(i, background_.table(), batch[i].walk->background_row, table, batch[i].row);
    }
    mixer.start(batch.size());
    Rows columns(batch.size());
    // By task and column. They are added up afterwards, so that no cut into batches changes a sum.
    std::vector<double> changes(batch.size() * inputs_.size());
    std::vector<double> before(batch.size());
    for (std::size_t step = 0; step <= inputs_.size(); ++step) {
      if (step > 0) {
        std::ranges::transform(batch, columns.begin(),
                               [&](const Task& task) { return task.walk->order[step - 1]; });
        mixer.exchange(columns);
      }
      const PredictedBatch predicted = mixer.predict();
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const double now = predicted.values(i, batch[i].output);
        changes[i * inputs_.size() + columns[i]] = now - std::exchange(before[i], now);
      }
    }
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const Task& task = batch[i / inputs_.size()];
      task.sums[i % inputs_.size()] += task.walk->weight * changes[i];
    }
  }
}

/// The walks begin at the mean prediction for their own rows, which is a little off the baseline.
/// That gap is shared among the contributions by their size. If the background lacks its texts, the
/// gap comes from that, and is the text columns' alone.
void Explainer::close_gap(double prediction, std::span<double> parts) const {
  const double gap = prediction - std::reduce(parts.begin(), parts.end());
  const auto share_of = [&](std::size_t column) {
    const bool takes_part = !lacks_texts_ || inputs_[column]->kind == ColumnKind::text;
    return takes_part ? std::abs(parts[1 + column]) + 1e-150 : 0;
  };
  double total = 0;
  for (std::size_t column = 0; column < inputs_.size(); ++column) {
    total += share_of(column);
  }
  for (std::size_t column = 0; column < inputs_.size(); ++column) {
    parts[1 + column] += gap * (share_of(column) / total);
  }
}

void Explainer::for_rows(const Table& table, const Use& use) const {
  constexpr std::size_t rows_at_once = 64;
  const std::size_t each = 1 + inputs_.size();
  std::optional<RowMixer> mixer;
  for (std::size_t first = 0; first < table.rows(); first += rows_at_once) {
    const Rows rows = consecutive_rows(first, std::min(rows_at_once, table.rows() - first));
    const std::vector<ExplainedValue> values = explained_values(model_, table, rows, output_);
    std::vector<double> cells(rows.size() * each);
    const MatrixView<double> parts{cells.data(), rows.size(), each, each};
    std::vector<Task> tasks;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      parts(i, 0) = baselines_[values[i].output];
      for (const Walk& walk : walks_) {
        tasks.push_back({&walk, rows[i], values[i].output, parts.row(i).subspan(1)});
      }
    }
    take_walks(mixer ? *mixer : mixer.emplace(model_, table), table, tasks);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      close_gap(values[i].prediction, parts.row(i));
      use(rows[i], parts.row(i));
    }
  }
}

}  // namespace descent
