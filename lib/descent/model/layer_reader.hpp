#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "descent/features/batcher.hpp"
#include "descent/model/batch_predictor.hpp"
#include "descent/nn/network.hpp"

namespace descent {

/// Reads a hidden layer's values, or the logits, for rows of a table. The model and the table must
/// outlive the reader.
///
/// The hidden units of an ensemble's networks are unrelated to each other. A hidden layer is
/// therefore read from the first head of the network with the largest weight. The logits are those
/// of the whole model, before calibration.
class LayerReader {
 public:
  /// `layer` is `logits`, `hiddenN` with N from 1, or `hidden` for the last. Throws InputError if
  /// the model lacks it.
  LayerReader(const Model& model, const Table& table, const std::string& layer);

  const std::vector<std::string>& headings() const { return headings_; }
  void for_rows(std::span<const std::uint32_t> rows,
                const std::function<void(std::size_t, std::span<const float>)>& use);

 private:
  struct Hidden {
    Hidden(const Model::Network& trained, const Table& table, std::size_t index);

    std::size_t layer;
    Batcher batcher;
    BatchBuffer buffer;
    Network network;
  };

  std::vector<std::string> headings_;
  std::optional<BatchPredictor> logits_;
  std::optional<Hidden> hidden_;
};

}  // namespace descent
