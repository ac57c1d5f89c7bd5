#include "descent/model/inference.hpp"

#include "descent/core/denormals.hpp"
#include "descent/model/decode.hpp"

namespace descent {

Inference::BoundMember::BoundMember(const Architecture& architecture, const Model::Member& member,
                                    const Table& table)
    : encoder(member.encoder),
      batcher(table, encoder),
      buffer(encoder.shape(), most_rows),
      network(architecture, encoder.shape()) {
  network.bind(member.variables, most_rows, Network::Use::inference);
}

Matrix Inference::BoundMember::forward(std::span<const std::uint32_t> rows, Team& team) {
  const FlushDenormals flush;
  const Batch batch = buffer.first(rows.size());
  batcher.fill(rows, batch, team);
  return network.forward({.batch = batch, .team = team});
}

Inference::Inference(const Model& model, const Table& table, Team& team)
    : model_(model), team_(team), decoded_(model.outputs()) {
  for (const Model::Member& member : model.members) {
    members_.emplace_back(model.architecture, member, table);
  }
}

ConstMatrix Inference::outputs_for(std::span<const std::uint32_t> rows) {
  if (members_.size() == 1) {
    return members_.front().forward(rows, team_);
  }
  const std::size_t width = decoded_.size();
  means_.assign(rows.size() * width, 0);
  const MatrixView<double> means{means_.data(), rows.size(), width, width};
  Matrix outputs;
  for (BoundMember& member : members_) {
    outputs = member.forward(rows, team_);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      decode_outputs(member.encoder, outputs.row(row), decoded_);
      for (std::size_t col = 0; col < width; ++col) {
        means(row, col) += decoded_[col] / static_cast<double>(members_.size());
      }
    }
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    encode_outputs(model_.encoder(), means.row(row), outputs.row(row));
  }
  return outputs;
}

}  // namespace descent
