#include "descent/model/inference.hpp"

#include "descent/core/denormals.hpp"
#include "descent/model/decode.hpp"

namespace descent {

Inference::BoundMember::BoundMember(const Architecture& architecture, const Model::Member& member,
                                    const Table& table)
    : encoder(member.encoder),
      batcher(table, encoder),
      buffer(encoder.shape(), max_rows),
      network(architecture, encoder.shape()) {
  network.bind(member.variables, max_rows, Network::Use::inference);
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
    : model_(model), team_(team), decoded_(model.outputs()) {
  for (const Model::Member& member : model.members) {
    members_.emplace_back(model.architecture, member, table);
  }
}

ConstMatrix Inference::outputs_for(std::span<const std::uint32_t> rows) {
  const std::size_t heads = members_.front().network.heads();
  const std::size_t networks = members_.size() * heads;
  if (networks == 1) {
    return members_.front().forward(rows, 0, team_);
  }
  const std::size_t width = decoded_.size();
  means_.assign(rows.size() * width, 0);
  const MatrixView<double> means{means_.data(), rows.size(), width, width};
  Matrix outputs;
  for (std::size_t network = 0; network < networks; ++network) {
    BoundMember& member = members_[network / heads];
    outputs = member.forward(rows, network % heads, team_);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      decode_outputs(member.encoder, outputs.row(row), decoded_);
      for (std::size_t col = 0; col < width; ++col) {
        means(row, col) += decoded_[col] / static_cast<double>(networks);
      }
    }
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    encode_outputs(model_.encoder(), means.row(row), outputs.row(row));
  }
  return outputs;
}

}  // namespace descent
