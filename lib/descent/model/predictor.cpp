#include "descent/model/predictor.hpp"

#include "descent/model/inference.hpp"
#include "descent/model/prediction_csv.hpp"
#include "descent/table/row_stream.hpp"

namespace descent {

struct Predictor::Bound {
  Model model;
  RowReader reader{*model.schema};
  Inference inference{model, reader.table()};
  std::vector<std::string> names = output_names(model.encoder());
};

Predictor::Predictor(Model model) : bound_(new Bound{std::move(model)}) {}
Predictor::Predictor(Predictor&&) noexcept = default;
Predictor& Predictor::operator=(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

Prediction Predictor::predict(const NamedRow& row) { return predict_rows({row}).front(); }

std::vector<Prediction> Predictor::predict_rows(const std::vector<NamedRow>& rows) {
  const std::vector<std::string>& names = bound_->names;
  bound_->reader.read(rows);
  std::vector<Prediction> predictions(rows.size());
  bound_->inference.for_predictions(0, [&](std::size_t row, std::span<const double> decoded) {
    predictions[row].label = predicted_label(bound_->model.encoder().task(), names, decoded);
    for (std::size_t i = 0; i < names.size(); ++i) {
      predictions[row].values[names[i]] = decoded[i];
    }
  });
  return predictions;
}

}  // namespace descent
