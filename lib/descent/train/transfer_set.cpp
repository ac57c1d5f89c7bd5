#include "descent/train/transfer_set.hpp"

#include <algorithm>
#include <cmath>

#include "descent/model/batch_predictor.hpp"

namespace descent {
namespace {

/// A small table gets many perturbed copies of each row, and a large or wide one few or none.
std::size_t count_rows(const Dataset& real, std::size_t outputs) {
  constexpr std::size_t max_copies = 50;
  constexpr std::size_t max_rows = 200'000;
  constexpr std::size_t max_cells = 50'000'000;
  const std::size_t rows = real.training_rows.size();
  const std::size_t affordable = max_cells / (real.table->row(0).size() + outputs);
  return std::max(rows, std::min({max_copies * rows, max_rows, affordable}));
}

/// Changes at least one input of a row, and up to about half of them. Each takes the cell of one
/// other row, or as often a number between the two.
void perturb(std::span<float> row, const RowSet& real, std::span<const Column* const> inputs,
             Random& random) {
  const double share = 0.5 * random.uniform();
  const std::span<const float> other = real.table().row(real.rows()[random.below(real.size())]);
  const std::size_t certain = random.below(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (i != certain && random.uniform() >= share) {
      continue;
    }
    const std::span<float> cells = row.subspan(inputs[i]->slot, inputs[i]->width());
    const float own = cells.front();
    std::ranges::copy(other.subspan(inputs[i]->slot, cells.size()), cells.begin());
    if (inputs[i]->kind == ColumnKind::numeric && std::isfinite(own) &&
        std::isfinite(cells.front()) && random.uniform() < 0.5) {
      cells.front() = std::lerp(own, cells.front(), static_cast<float>(random.uniform()));
    }
  }
}

/// The real rows come first, and their perturbed copies follow in the same order.
Table extended(const RowSet& real, std::size_t rows, Random random) {
  Table table = real.table();
  const std::size_t width = table.row(0).size();
  const std::vector<const Column*> inputs = table.inputs();
  const auto cells = std::make_shared<std::vector<float>>(rows * width);
  for (std::size_t index = 0; index < rows; ++index) {
    const std::span<float> row = std::span(*cells).subspan(index * width, width);
    std::ranges::copy(table.row(real.rows()[index % real.size()]), row.begin());
    if (index >= real.size()) {
      perturb(row, real, inputs, random);
    }
  }
  table.set_rows({cells, cells->data()}, rows);
  return table;
}

/// Probabilities as they are, and for a regression the outputs that would give the teacher's
/// values.
Tensor predictions_of(const Model& teacher, const Dataset& student) {
  const OutputEncoding& encoding = student.encoder.output();
  Tensor targets = Tensor::zeros({student.table->rows(), encoding.outputs()});
  BatchPredictor(teacher, *student.table)
      .for_batches(student.split.train, [&](const PredictedBatch& predicted) {
        for (std::size_t i = 0; i < predicted.rows(); ++i) {
          const std::span<float> own = targets.matrix().row(predicted.batch.ids[i]);
          if (encoding.task == Task::regression) {
            encoding.encode(predicted.means.row(i), own);
          } else {
            std::ranges::transform(predicted.means.row(i), own.begin(),
                                   [](double share) { return static_cast<float>(share); });
          }
        }
      });
  return targets;
}

}  // namespace

Dataset make_transfer_set(const Dataset& real, const Model& teacher, Random random) {
  const std::size_t rows = count_rows(real, teacher.outputs());
  Dataset transfer = real;
  transfer.table = std::make_shared<const Table>(extended(real.training_rows, rows, random));
  transfer.split = {.train = consecutive_rows(0, rows)};
  transfer.soft_targets = predictions_of(teacher, transfer);
  return transfer;
}

}  // namespace descent
