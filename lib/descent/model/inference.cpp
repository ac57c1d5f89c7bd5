#include "descent/model/inference.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "descent/core/denormals.hpp"
#include "descent/core/error.hpp"
#include "descent/model/decode.hpp"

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
                                       Team& team) {
  const FlushDenormals flush;
  const Batch batch = buffer.first(rows.size());
  if (head == 0) {
    batcher.fill(rows, batch, team);
  }
  network.use_head(head);
  return network.forward({.batch = batch, .team = team});
}

Inference::Inference(const Model& model, const Table& table, Team& team)
    : model_(model),
      table_(table),
      team_(team),
      batch_rows_(batch_rows_for(model)),
      decoded_(model.outputs()) {
  for (const Model::Member& member : model.members) {
    members_.emplace_back(member, table, batch_rows_);
  }
}

void Inference::for_predictions(
    std::size_t rows_before, const std::function<void(std::size_t, std::span<const double>)>& use) {
  std::vector<std::uint32_t> rows(table_.rows());
  std::iota(rows.begin(), rows.end(), 0);
  for_batches(rows, [&](ConstMatrix outputs, const Batch& batch) {
    for (std::size_t row = 0; row < outputs.rows; ++row) {
      decode_outputs(model_.encoder(), outputs.row(row), decoded_);
      if (!std::ranges::all_of(decoded_, [](double value) { return std::isfinite(value); })) {
        throw InputError(
            fmt::format("row {}: its numbers are so far from the training rows' that the "
                        "prediction is not finite; check their units",
                        rows_before + batch.ids[row] + 1));
      }
      use(batch.ids[row], decoded_);
    }
  });
}

ConstMatrix Inference::outputs_for(std::span<const std::uint32_t> rows) {
  const Matrix outputs = mean_outputs(rows);
  for (std::size_t row = 0; model_.head.temperature != 1 && row < outputs.rows; ++row) {
    for (float& logit : outputs.row(row)) {
      logit = static_cast<float>(logit / model_.head.temperature);
    }
  }
  return outputs;
}

Matrix Inference::mean_outputs(std::span<const std::uint32_t> rows) {
  if (members_.size() == 1 && members_.front().network.heads() == 1) {
    return members_.front().forward(rows, 0, team_);
  }
  const std::size_t width = decoded_.size();
  means_.assign(rows.size() * width, 0);
  const MatrixView<double> means{means_.data(), rows.size(), width, width};
  Matrix outputs;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    BoundMember& member = members_[index];
    const double divisor =
        static_cast<double>(member.network.heads()) / model_.members[index].weight;
    for (std::size_t head = 0; head < member.network.heads(); ++head) {
      outputs = member.forward(rows, head, team_);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        decode_outputs(member.encoder, outputs.row(row), decoded_);
        for (std::size_t col = 0; col < width; ++col) {
          means(row, col) += decoded_[col] / divisor;
        }
      }
    }
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    encode_outputs(model_.encoder(), means.row(row), outputs.row(row));
  }
  return outputs;
}

}  // namespace descent
