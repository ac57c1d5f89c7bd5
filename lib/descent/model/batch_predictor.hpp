#pragma once

#include <deque>
#include <functional>
#include <span>

#include "descent/features/batcher.hpp"
#include "descent/model/bound_network.hpp"
#include "descent/model/metrics/labels.hpp"
#include "descent/nn/network.hpp"

namespace descent {

/// A model's predictions for one batch of rows.
struct PredictedBatch {
  /// The rows as the first network encodes them. If that network runs on a GPU, the inputs are left
  /// out.
  Batch batch;
  /// The logits or encoded values that the loss is computed from. For an ensemble, they are derived
  /// from its mean prediction.
  ConstMatrix raw;
  /// The weighted mean of the networks' decoded outputs.
  MatrixView<const double> means;
  /// The final predictions, which the output head computes from `means`.
  MatrixView<const double> values;

  std::size_t rows() const { return batch.rows(); }
  PredictedBatch row_range(std::size_t first, std::size_t count) const {
    return {batch.row_range(first, count), raw.row_range(first, count),
            means.row_range(first, count), values.row_range(first, count)};
  }
};

/// Predicts the rows of one table with one model. It reads the model's variables afresh in each
/// call, so it can follow them while they are trained. The model, the table, and the executor's
/// thread pool and device must outlive it.
class BatchPredictor {
 public:
  static constexpr std::size_t max_rows = 256;

  /// A function that binds one of the model's networks, for batches of the given number of rows.
  using Bind = std::function<std::unique_ptr<BoundNetwork>(const Model::Network&, std::size_t)>;

  BatchPredictor(const Model& model, const Table& table, kernels::Executor executor = {});
  BatchPredictor(const Model& model, const Table& table, const Bind& bind);

  /// The batch size for this model. It is below `max_rows` if the networks' buffers would otherwise
  /// take more memory than their weights.
  static std::size_t batch_rows_for(const Model& model);

  const Model& model() const { return model_; }
  const OutputHead& head() const { return head_; }
  const Labels& labels() const { return labels_; }

  /// Says that the weights will not change, so that what is derived from them is kept between
  /// calls.
  void keep_derived_weights() { has_fixed_weights_ = true; }
  /// See BoundNetwork::expect_often.
  void expect_often(std::span<const std::uint32_t> rows, double max_bytes);

  /// Calls `use(const PredictedBatch&)` for the rows, in order, a batch at a time. `use` must not
  /// change the weights.
  template <class Use>
  void for_batches(std::span<const std::uint32_t> rows, const Use& use) {
    for (std::size_t first = 0; first < rows.size(); first += batch_rows_) {
      use(predict({rows, first, std::min(batch_rows_, rows.size() - first),
                   has_fixed_weights_ && has_predicted_}));
      has_predicted_ = true;
    }
  }

  /// Calls `use(row, values)` for the rows, in order.
  template <class Use>
  void for_rows(std::span<const std::uint32_t> rows, const Use& use) {
    for_batches(rows, [&](const PredictedBatch& predicted) {
      for (std::size_t i = 0; i < predicted.rows(); ++i) {
        use(std::size_t{predicted.batch.ids[i]}, predicted.values.row(i));
      }
    });
  }

  /// Predicts one batch. The result is valid until the next batch is predicted.
  PredictedBatch predict(const BoundNetwork::Part& rows);

 private:
  const Model& model_;
  OutputHead head_;
  Labels labels_;
  std::size_t batch_rows_;
  std::vector<std::unique_ptr<BoundNetwork>> networks_;
  bool has_fixed_weights_ = false;
  bool has_predicted_ = false;
  std::vector<double> decoded_;
  std::vector<double> means_;
  std::vector<double> values_;
};

}  // namespace descent
