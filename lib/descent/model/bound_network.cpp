#include "descent/model/bound_network.hpp"

#include "descent/core/denormals.hpp"
#include "descent/features/device_rows.hpp"
#include "descent/features/row_cache.hpp"
#include "descent/nn/network.hpp"

namespace descent {
namespace {

class NetworkOnCpu final : public BoundNetwork {
 public:
  NetworkOnCpu(const Model::Network& network, const Table& table, std::size_t batch_rows,
               ThreadPool& pool)
      : pool_(pool),
        batcher_(table, network.encoder),
        buffer_(network.encoder.shape(), batch_rows),
        network_(network.architecture, network.encoder.shape()) {
    network_.bind(network.variables, batch_rows, Network::Use::inference);
  }

  void expect_often(std::span<const std::uint32_t> rows, double max_bytes) override {
    cache_ = RowCache(batcher_, rows.size(), max_bytes);
  }

  Matrix forward(const Part& rows, std::size_t head) override {
    const FlushDenormals flush;
    const Batch encoded = batch(rows);
    if (head == 0) {
      cache_.fill(rows.all.subspan(rows.first, rows.count), encoded, pool_);
    }
    network_.use_head(head);
    return network_.forward(
        {.batch = encoded,
         .executor = pool_,
         .repeats_weights = rows.repeats_weights || rows.first > 0 || head > 0});
  }

  Batch batch(const Part& rows) const override { return buffer_.first(rows.count); }

 private:
  ThreadPool& pool_;
  Batcher batcher_;
  RowCache cache_{batcher_, 0, 0};
  BatchBuffer buffer_;
  Network network_;
};

/// A GPU computes a block of many batches at once, which are then handed out one by one.
class NetworkOnGpu final : public BoundNetwork {
 public:
  NetworkOnGpu(const Model::Network& network, const Table& table, std::size_t batch_rows,
               kernels::Executor executor)
      : executor_(executor),
        shape_(network.encoder.shape()),
        batcher_(table, network.encoder),
        network_(network.architecture, shape_),
        block_rows_(block_rows_for(batch_rows, table.rows())),
        block_({.categories = {}, .targets = shape_.targets}, block_rows_),
        device_outputs_(block_rows_ * output_width(), executor.device()) {
    network_.bind(to_device(network.variables, executor.device()), block_rows_,
                  Network::Use::inference);
  }

  void expect_often(std::span<const std::uint32_t> rows, double) override {
    kept_rows_ = rows;
    kept_.emplace(batcher_, rows, executor_);
  }

  Matrix forward(const Part& rows, std::size_t head) override {
    if (head == 0 && rows.first % block_rows_ == 0) {
      compute_block(rows);
    }
    const Matrix all{outputs_.data(), block_rows_, output_width(), output_width()};
    return of_head(all, head).row_range(rows.first % block_rows_, rows.count);
  }

  Batch batch(const Part& rows) const override {
    return block_.first(block_rows_).row_range(rows.first % block_rows_, rows.count);
  }

 private:
  std::size_t output_width() const { return network_.heads() * shape_.outputs; }
  Matrix of_head(Matrix outputs, std::size_t head) const {
    return outputs.col_range(head * shape_.outputs, shape_.outputs);
  }

  /// A whole number of batches, in bounded memory.
  std::size_t block_rows_for(std::size_t batch_rows, std::size_t table_rows) const {
    constexpr double max_bytes = 128e6;
    constexpr double max_rows = 8192;
    const double row_bytes =
        network_.bytes_per_row() + static_cast<double>(output_width() * sizeof(float));
    const auto rows = static_cast<std::size_t>(std::clamp(max_bytes / row_bytes, 1.0, max_rows));
    return divide_up(std::min(rows, table_rows), batch_rows) * batch_rows;
  }

  void compute_block(const Part& rows) {
    const std::size_t count = std::min(block_rows_, rows.all.size() - rows.first);
    const bool is_kept =
        rows.all.data() == kept_rows_.data() && rows.all.size() == kept_rows_.size();
    std::optional<DeviceRows> own;
    const Batch encoded =
        is_kept ? kept_->all().row_range(rows.first, count)
                : own.emplace(batcher_, rows.all.subspan(rows.first, count), executor_).all();
    const Matrix outputs = device_outputs_.matrix(count, output_width());
    for (std::size_t head = 0; head < network_.heads(); ++head) {
      network_.use_head(head);
      const nn::Pass pass{
          .batch = encoded, .executor = executor_, .repeats_weights = rows.first > 0 || head > 0};
      pass.for_elements(kernels::Assign(), of_head(outputs, head), network_.forward(pass));
    }
    outputs_.resize(count * output_width());
    device_outputs_.read(outputs_);
    copy_batch(block_.first(count), Device(), encoded, executor_.device());
  }

  kernels::Executor executor_;
  RowShape shape_;
  Batcher batcher_;
  Network network_;
  std::size_t block_rows_;
  /// The present block's rows, without their inputs.
  BatchBuffer block_;
  /// For each of its rows, the outputs of one head after the other.
  DeviceArray<float> device_outputs_;
  std::vector<float> outputs_;
  std::span<const std::uint32_t> kept_rows_;
  std::optional<DeviceRows> kept_;
};

}  // namespace

std::unique_ptr<BoundNetwork> bind_network(const Model::Network& network, const Table& table,
                                           std::size_t batch_rows, kernels::Executor executor) {
  if (executor.device().is_cpu()) {
    return std::make_unique<NetworkOnCpu>(network, table, batch_rows, executor.pool());
  }
  return std::make_unique<NetworkOnGpu>(network, table, batch_rows, executor);
}

}  // namespace descent
