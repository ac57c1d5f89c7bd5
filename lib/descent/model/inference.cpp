#include "descent/model/inference.hpp"

#include <numeric>

#include "descent/core/denormals.hpp"

namespace descent {

namespace {

/// Fewer rows at a time, where all members' buffers would else outweigh their weights.
std::size_t batch_rows_for(const Model& model) {
  constexpr double max_bytes = 16e6;
  constexpr double min_rows = 16;
  double bytes_per_row = 0;
  for (const Model::Member& member : model.members) {
    bytes_per_row += Network(member.architecture, member.encoder.shape()).bytes_per_row();
  }
  return static_cast<std::size_t>(
      std::clamp<double>(max_bytes / bytes_per_row, min_rows, Inference::max_rows));
}

}  // namespace

Inference::BoundMember::BoundMember(const Model::Member& member, const Table& table,
                                    std::size_t batch_rows)
    : encoder(member.encoder),
      batcher(table, encoder),
      buffer(encoder.shape(), batch_rows),
      network(member.architecture, encoder.shape()) {
  network.bind(member.variables, batch_rows, Network::Use::inference);
}

Matrix Inference::BoundMember::forward(std::span<const std::uint32_t> rows, std::size_t head,
                                       Team& team, bool repeats_weights) {
  const FlushDenormals flush;
  const Batch batch = buffer.first(rows.size());
  if (head == 0) {
    batcher.fill(rows, batch, team);
  }
  network.use_head(head);
  return network.forward({.batch = batch, .team = team, .repeats_weights = repeats_weights});
}

Inference::Inference(const Model& model, const Table& table, Team& team)
    : model_(model),
      head_(model.output_head()),
      truths_(table, model.encoder()),
      team_(team),
      batch_rows_(batch_rows_for(model)),
      decoded_(model.outputs()) {
  for (const Model::Member& member : model.members) {
    members_.emplace_back(member, table, batch_rows_);
  }
}

Predicted Inference::predict(std::span<const std::uint32_t> rows, bool repeats_weights) {
  const std::size_t width = decoded_.size();
  means_.assign(rows.size() * width, 0);
  const MatrixView<double> means{means_.data(), rows.size(), width, width};
  Matrix raw;
  std::size_t passes = 0;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    BoundMember& member = members_[index];
    const double share = model_.members[index].weight / static_cast<double>(member.network.heads());
    for (std::size_t head = 0; head < member.network.heads(); ++head, ++passes) {
      raw = member.forward(rows, head, team_, repeats_weights || head > 0);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        member.encoder.output().decode(raw.row(row), decoded_);
        for (std::size_t col = 0; col < width; ++col) {
          means(row, col) += share * decoded_[col];
        }
      }
    }
  }
  values_ = means_;
  const MatrixView<double> values{values_.data(), rows.size(), width, width};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (passes > 1) {
      head_.encoding().encode(means.row(row), raw.row(row));
    }
    head_.finish(values.row(row));
  }
  return {members_.front().buffer.first(rows.size()), raw, means, values};
}

std::vector<std::uint32_t> first_rows(std::size_t count) {
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace descent
