#include "descent/train/replica.hpp"

#include "descent/core/denormals.hpp"

namespace descent {

Replica::Replica(const MemberPlan& plan, const Variables& variables, std::size_t max_rows,
                 std::size_t threads)
    : max_rows_(max_rows),
      masks_(plan.config.own_seed(), "dropout"),
      team_(threads),
      batcher_(*plan.data->table, plan.data->encoder),
      buffer_(plan.data->encoder.shape(), max_rows),
      network_(plan.config.model.architecture, plan.data->encoder.shape()),
      meter_(plan.config.loss, plan.data->encoder.shape().outputs, max_rows) {
  network_.bind(variables, max_rows, Network::Use::training);
}

double Replica::compute(std::span<const std::uint32_t> rows, std::int64_t step) {
  const FlushDenormals flush;
  double loss = 0;
  for (std::size_t first = 0; first < rows.size(); first += max_rows_) {
    const Batch batch = buffer_.first(std::min(max_rows_, rows.size() - first));
    batcher_.fill(rows.subspan(first, batch.rows()), batch, team_);
    const nn::Pass pass{
        .batch = batch, .team = team_, .noise = masks_.fork(step), .accumulate = first > 0};
    meter_.add(network_.forward(pass), batch, loss);
    network_.backward(meter_.gradient(batch, 1 / static_cast<double>(rows.size())), pass);
  }
  return loss;
}

}  // namespace descent
