#include "descent/model/batch_predictor.hpp"

#include <numeric>

namespace descent {

std::size_t BatchPredictor::batch_rows_for(const Model& model) {
  constexpr double max_bytes = 16e6;
  constexpr double min_rows = 16;
  double bytes_per_row = 0;
  for (const Model::Network& network : model.networks) {
    bytes_per_row += Network(network.architecture, network.encoder.shape()).bytes_per_row();
  }
  return static_cast<std::size_t>(
      std::clamp<double>(max_bytes / bytes_per_row, min_rows, BatchPredictor::max_rows));
}

BatchPredictor::BatchPredictor(const Model& model, const Table& table, kernels::Executor executor)
    : BatchPredictor(model, table, [&](const Model::Network& network, std::size_t rows) {
        return bind_network(network, table, rows, executor);
      }) {}

BatchPredictor::BatchPredictor(const Model& model, const Table& table, const Bind& bind)
    : model_(model),
      head_(model.output_head()),
      labels_(table, model.encoder()),
      batch_rows_(batch_rows_for(model)),
      decoded_(model.outputs()) {
  means_.reserve(batch_rows_ * model.outputs());
  values_.reserve(means_.capacity());
  for (const Model::Network& network : model.networks) {
    networks_.push_back(bind(network, batch_rows_));
  }
}

void BatchPredictor::expect_often(std::span<const std::uint32_t> rows, double max_bytes) {
  for (const auto& network : networks_) {
    network->expect_often(rows, max_bytes);
  }
}

PredictedBatch BatchPredictor::predict(const BoundNetwork::Part& rows) {
  const std::size_t width = decoded_.size();
  means_.assign(rows.count * width, 0);
  const MatrixView<double> means{means_.data(), rows.count, width, width};
  Matrix raw;
  std::size_t passes = 0;
  for (std::size_t index = 0; index < networks_.size(); ++index) {
    const Model::Network& network = model_.networks[index];
    const auto heads = static_cast<std::size_t>(network.architecture.heads);
    const double share = network.weight / static_cast<double>(heads);
    for (std::size_t head = 0; head < heads; ++head, ++passes) {
      raw = networks_[index]->forward(rows, head);
      for (std::size_t row = 0; row < rows.count; ++row) {
        network.encoder.output().decode(raw.row(row), decoded_);
        for (std::size_t col = 0; col < width; ++col) {
          means(row, col) += share * decoded_[col];
        }
      }
    }
  }
  values_ = means_;
  const MatrixView<double> values{values_.data(), rows.count, width, width};
  for (std::size_t row = 0; row < rows.count; ++row) {
    if (passes > 1) {
      head_.encoding().encode(means.row(row), raw.row(row));
    }
    head_.finish(values.row(row));
  }
  return {networks_.front()->batch(rows), raw, means, values};
}

}  // namespace descent
