#include "descent/model/inference.hpp"

#include "descent/core/denormals.hpp"

namespace descent {

Inference::Inference(const Model& model, const Table& table, Team& team)
    : batcher_(table, model.encoder()),
      buffer_(model.encoder().shape(), most_rows),
      network_(model.architecture, model.encoder().shape()),
      team_(team) {
  network_.bind(model.members.front().variables, most_rows, Network::Use::inference);
}

Inference::Result Inference::run(std::span<const std::uint32_t> rows) {
  const FlushDenormals flush;
  const Batch batch = buffer_.first(rows.size());
  batcher_.fill(rows, batch);
  return {network_.forward({.batch = batch, .team = team_}), batch};
}

}  // namespace descent
