#include "descent/train/replica.hpp"

#include "descent/core/denormals.hpp"

namespace descent {

Replica::Replica(const NetworkPlan& plan, const Variables& variables, std::size_t max_rows,
                 std::size_t threads)
    : max_rows_(max_rows),
      capacity_(max_rows +
                (plan.config.model.architecture.any_layer_has(&LayerOptions::batch_norm) ? 1 : 0)),
      masks_(plan.config.own_seed(), "dropout"),
      team_(threads),
      batcher_(*plan.data->table, plan.data->encoder, RowUse::training),
      buffer_(plan.data->encoder.shape(), capacity_),
      network_(plan.config.model.architecture, plan.data->encoder.shape()),
      meter_(plan.config.loss, plan.data->encoder.shape().outputs, capacity_) {
  network_.bind(variables, capacity_, Network::Use::training);
}

double Replica::compute(std::span<const std::uint32_t> rows, std::int64_t step,
                        bool tracks_statistics) {
  const FlushDenormals flush;
  double loss = 0;
  for (std::size_t first = 0, count = 0; first < rows.size(); first += count) {
    count = rows.size() - first <= capacity_ ? rows.size() - first : max_rows_;
    const Batch batch = buffer_.first(count);
    batcher_.fill(rows.subspan(first, batch.rows()), batch, team_);
    nn::Pass pass{
        .batch = batch, .team = team_, .noise = masks_.fork(step), .accumulate = first > 0};
    pass.statistics_share = tracks_statistics ? pass.statistics_share : 0;
    meter_.add(network_.forward(pass), batch, loss);
    network_.backward(meter_.gradient(batch, 1 / static_cast<double>(rows.size())), pass);
  }
  return loss;
}

void Replica::estimate_statistics(std::span<const std::uint32_t> rows) {
  constexpr std::size_t enough_rows = 4096;
  const FlushDenormals flush;
  const Batch batch = buffer_.first(std::min(max_rows_, rows.size()));
  const std::size_t batches = std::min(rows.size(), enough_rows + batch.rows()) / batch.rows();
  for (std::size_t done = 0; done < batches; ++done) {
    batcher_.fill(rows.subspan(done * batch.rows(), batch.rows()), batch, team_);
    network_.forward({.batch = batch,
                      .team = team_,
                      .noise = masks_.fork(done),
                      .statistics_share = 1 / static_cast<float>(done + 1)});
  }
}

}  // namespace descent
