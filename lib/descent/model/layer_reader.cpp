#include "descent/model/layer_reader.hpp"

#include <fmt/format.h>

#include "descent/core/denormals.hpp"
#include "descent/core/text.hpp"

namespace descent {

LayerReader::Hidden::Hidden(const Model::Network& trained, const Table& table, std::size_t index)
    : layer(index),
      batcher(table, trained.encoder),
      buffer(trained.encoder.shape(), BatchPredictor::max_rows),
      network(trained.architecture, trained.encoder.shape()) {
  network.bind(trained.variables, BatchPredictor::max_rows, Network::Use::inference);
}

LayerReader::LayerReader(const Model& model, const Table& table, const std::string& layer) {
  if (layer == "logits") {
    for (const std::string& name : logits_.emplace(model, table).head().names()) {
      headings_.push_back("logit_" + name);
    }
    return;
  }
  const Model::Network& heaviest =
      *std::ranges::max_element(model.networks, {}, &Model::Network::weight);
  const std::vector<HiddenLayer>& layers = heaviest.architecture.hidden;
  std::vector<std::string> names;
  while (names.size() < layers.size()) {
    names.push_back(fmt::format("hidden{}", names.size() + 1));
  }
  const std::size_t index =
      layer == "hidden" ? names.size() - 1 : std::ranges::find(names, layer) - names.begin();
  if (index >= names.size()) {
    names.emplace_back("logits");
    throw InputError(
        fmt::format("the model has no layer {}; choose from: {}", quote(layer), join(names)));
  }
  hidden_.emplace(heaviest, table, index);
  for (std::int64_t unit = 1; unit <= layers[index].width; ++unit) {
    headings_.push_back(fmt::format("{}_{}", names[index], unit));
  }
}

void LayerReader::for_rows(std::span<const std::uint32_t> rows,
                           const std::function<void(std::size_t, std::span<const float>)>& use) {
  const auto deliver = [&](const Batch& batch, ConstMatrix values) {
    for (std::size_t i = 0; i < batch.rows(); ++i) {
      use(batch.ids[i], values.row(i));
    }
  };
  if (logits_) {
    logits_->for_batches(
        rows, [&](const PredictedBatch& predicted) { deliver(predicted.batch, predicted.raw); });
    return;
  }
  const FlushDenormals flush;
  for (std::size_t first = 0; first < rows.size(); first += BatchPredictor::max_rows) {
    const Batch batch =
        hidden_->buffer.first(std::min(BatchPredictor::max_rows, rows.size() - first));
    hidden_->batcher.fill(rows.subspan(first, batch.rows()), batch);
    deliver(batch, hidden_->network.forward_to_hidden(
                       hidden_->layer, {.batch = batch, .repeats_weights = first > 0}));
  }
}

}  // namespace descent
