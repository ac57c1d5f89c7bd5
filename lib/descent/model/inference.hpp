#pragma once

#include <deque>
#include <functional>
#include <span>

#include "descent/features/batcher.hpp"
#include "descent/model/model.hpp"
#include "descent/nn/network.hpp"

namespace descent {

/// A model bound to a table. It reads the model's variables afresh in each call, so it can watch
/// them being trained. All three arguments must outlive it.
class Inference {
 public:
  static constexpr std::size_t max_rows = 256;

  Inference(const Model& model, const Table& table, Team& team = Team::solo());

  const Model& model() const { return model_; }

  /// Calls `use(ConstMatrix outputs, const Batch&)` for the rows, in order, a batch at a time. The
  /// outputs are logits or encoded values; an ensemble's are those of its members' weighted mean.
  template <class Use>
  void for_batches(std::span<const std::uint32_t> rows, const Use& use) {
    for (std::size_t first = 0; first < rows.size(); first += batch_rows_) {
      const auto part = rows.subspan(first, std::min(batch_rows_, rows.size() - first));
      const ConstMatrix outputs = outputs_for(part);
      use(outputs, members_.front().buffer.first(part.size()));
    }
  }

  /// Calls `use(row, decoded)` for all the table's rows. Throws InputError for a prediction that is
  /// not finite; `rows_before` is for that message.
  void for_predictions(std::size_t rows_before,
                       const std::function<void(std::size_t, std::span<const double>)>& use);

  /// How much the row counts in metrics.
  double weight_of(std::size_t row) const {
    return model_.encoder().weights().in_metrics
               ? members_.front().batcher.row_weight(table_.row(row))
               : 1;
  }

 private:
  struct BoundMember {
    BoundMember(const Model::Member& member, const Table& table, std::size_t batch_rows);
    /// Head 0 must come first: it encodes the rows.
    Matrix forward(std::span<const std::uint32_t> rows, std::size_t head, Team& team);

    const Encoder& encoder;
    Batcher batcher;
    BatchBuffer buffer;
    Network network;
  };

  Matrix mean_outputs(std::span<const std::uint32_t> rows);
  ConstMatrix outputs_for(std::span<const std::uint32_t> rows);

  const Model& model_;
  const Table& table_;
  Team& team_;
  std::size_t batch_rows_;
  std::deque<BoundMember> members_;
  std::vector<double> decoded_;
  std::vector<double> means_;
};

}  // namespace descent
