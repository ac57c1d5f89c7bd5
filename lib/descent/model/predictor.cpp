#include "descent/model/predictor.hpp"

#include "descent/model/row_predictor.hpp"
#include "descent/table/row_stream.hpp"

namespace descent {

struct Predictor::Bound {
  Model model;
  PredictionOptions wanted;
  RowReader reader{*model.schema};
  RowPredictor predictor{model, reader.table(), wanted};
  OutputHead head = model.output_head();
  std::vector<OutputHead::Field> fields = head.fields();
  std::vector<std::string> warnings{};
};

Predictor::Predictor(Model model, std::optional<double> interval)
    : bound_(new Bound{std::move(model), {interval}}) {}
Predictor::Predictor(Predictor&&) noexcept = default;
Predictor& Predictor::operator=(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

const std::vector<std::string>& Predictor::warnings() const { return bound_->warnings; }

Prediction Predictor::predict(const NamedRow& row) { return predict_rows({row}).front(); }

std::vector<Prediction> Predictor::predict_rows(const std::vector<NamedRow>& rows) {
  const std::vector<OutputHead::Field>& fields = bound_->fields;
  const OutputEncoding& encoding = bound_->head.encoding();
  MemoryLog log;
  bound_->reader.read(rows, log);
  bound_->warnings.clear();
  std::ranges::transform(log.lines(), std::back_inserter(bound_->warnings),
                         &MemoryLog::Line::message);
  std::vector<Prediction> predictions(rows.size());
  bound_->predictor.for_rows(
      consecutive_rows(0, rows.size()), 0, [&](const RowPredictor::Row& answer) {
        Prediction& prediction = predictions[answer.row];
        prediction.label = answer.label;
        for (std::size_t i = 0; i < fields.size(); ++i) {
          const bool is_target = fields[i].heading == "prediction";
          prediction.values[is_target ? encoding.targets.front().name
                                      : bound_->head.names()[fields[i].output]] = answer.numbers[i];
        }
        const auto bounds = answer.numbers.subspan(fields.size());
        for (std::size_t target = 0; 2 * target < bounds.size(); ++target) {
          prediction.intervals[encoding.targets[target].name] = {bounds[2 * target],
                                                                 bounds[2 * target + 1]};
        }
      });
  return predictions;
}

}  // namespace descent
