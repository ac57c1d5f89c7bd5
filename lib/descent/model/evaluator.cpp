#include "descent/model/evaluator.hpp"

namespace descent {

Evaluator::Evaluator(const Model& model, const Table& table, Team& team)
    : model_(model),
      inference_(model, table, team),
      meter_(model.loss, model.encoder().shape().outputs, Inference::most_rows) {}

Metrics Evaluator::score(std::span<const std::uint32_t> rows, const std::string& prefix) {
  Scorer scorer(model_.encoder());
  double loss = 0;
  Team::solo().run_blocks(
      rows.size(), Inference::most_rows, [&](std::size_t first, std::size_t count) {
        const Inference::Result result = inference_.run(rows.subspan(first, count));
        meter_.add(result.outputs, result.batch, loss);
        scorer.add(result.outputs, result.batch);
      });
  Metrics metrics = scorer.result();
  metrics.insert(metrics.begin(), {"loss", loss / static_cast<double>(rows.size())});
  for (Metric& metric : metrics) {
    metric.name.insert(0, prefix);
  }
  return metrics;
}

}  // namespace descent
