#include "descent/train/replica.hpp"

#include "descent/core/denormals.hpp"

namespace descent {

Replica::Replica(const NetworkJob& job, const Variables& variables, std::size_t max_rows,
                 std::size_t threads, std::size_t losses, double cache_bytes)
    : max_rows_(max_rows),
      capacity_(max_rows +
                (job.config.model.architecture.any_layer_has(&LayerOptions::batch_norm) ? 1 : 0)),
      masks_(job.config.own_seed(), "dropout"),
      allows_bf16_(job.config.train.precision == Precision::bf16),
      pool_(threads),
      device_(variables.front().value.device()),
      batcher_(job.data->training_batcher()),
      cache_(batcher_, job.data->split.train.size(), cache_bytes),
      buffer_(batcher_.shape(), device_.is_cpu() ? capacity_ : 0),
      network_(job.config.model.architecture, job.data->encoder.shape()),
      meter_(job.training_loss(), job.data->encoder.shape().outputs, capacity_, executor_, losses) {
  network_.bind(variables, capacity_, Network::Use::training);
  if (!device_.is_cpu()) {
    const FlushDenormals flush;
    device_batcher_.emplace(batcher_, job.data->split.train, capacity_, executor_);
  }
}

Batch Replica::fill(std::span<const std::uint32_t> rows) {
  if (device_batcher_) {
    return device_batcher_->gather(rows);
  }
  const Batch batch = buffer_.first(rows.size());
  cache_.fill(rows, batch, pool_);
  return batch;
}

void Replica::compute(std::span<const std::uint32_t> rows, std::int64_t step,
                      bool tracks_statistics, std::size_t loss) {
  const FlushDenormals flush;
  for (std::size_t first = 0, count = 0; first < rows.size(); first += count) {
    count = rows.size() - first <= capacity_ ? rows.size() - first : max_rows_;
    const Batch batch = fill(rows.subspan(first, count));
    nn::Pass pass{.batch = batch,
                  .executor = executor_,
                  .noise = masks_.fork(step),
                  .accumulate = first > 0,
                  .allows_bf16 = allows_bf16_};
    pass.statistics_share = tracks_statistics ? pass.statistics_share : 0;
    network_.backward(
        meter_.add(network_.forward(pass), batch, 1 / static_cast<double>(rows.size()),
                   {.total = loss, .restarts = first == 0}),
        pass);
  }
}

void Replica::estimate_statistics(std::span<const std::uint32_t> rows) {
  constexpr std::size_t enough_rows = 4096;
  const FlushDenormals flush;
  const std::size_t count = std::min(max_rows_, rows.size());
  const std::size_t batches = std::min(rows.size(), enough_rows + count) / count;
  for (std::size_t done = 0; done < batches; ++done) {
    const Batch batch = fill(rows.subspan(done * count, count));
    network_.forward({.batch = batch,
                      .executor = executor_,
                      .noise = masks_.fork(done),
                      .statistics_share = 1 / static_cast<float>(done + 1)});
  }
}

}  // namespace descent
