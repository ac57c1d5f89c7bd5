#pragma once

#include <span>

#include "descent/data/batcher.hpp"
#include "descent/model/model.hpp"
#include "descent/nn/network.hpp"

namespace descent {

/// A model bound to a table. It reads the model's variables afresh in each call, so it can watch
/// them being trained. The table and the team must outlive it.
class Inference {
 public:
  static constexpr std::size_t most_rows = 256;

  Inference(const Model& model, const Table& table, Team& team = Team::solo());

  struct Result {
    /// Logits for classes, and encoded values for regression.
    ConstMatrix outputs;
    Batch batch;
  };

  /// For up to `most_rows` rows; valid until the next call.
  Result run(std::span<const std::uint32_t> rows);

 private:
  Batcher batcher_;
  BatchBuffer buffer_;
  Network network_;
  Team& team_;
};

}  // namespace descent
