#pragma once

#include <pybind11/pybind11.h>

#include <map>
#include <memory>

#include "descent/model/table_prediction.hpp"
#include "descent/table/row_stream.hpp"

namespace descent::python {

/// Takes any object that offers Arrow's stream interface. Null for None.
std::shared_ptr<const ArrowTable> table_of(const pybind11::object& frame);

pybind11::bytearray bytes_of(const std::vector<double>& numbers);

/// What `descent.Model` calls. A `request` is JSON with the keys that `Request` declares.
class NativeModel {
 public:
  explicit NativeModel(Model model) : model_(std::make_shared<const Model>(std::move(model))) {}

  const Model& model() const { return *model_; }
  std::string describe() const;
  pybind11::tuple answer(const pybind11::object& frame, const std::string& request,
                         const pybind11::object& background) const;
  /// For a few rows, each a dict of numbers, texts and None. It keeps its buffers, which the GIL
  /// guards.
  pybind11::tuple answer_rows(const pybind11::list& rows, const std::string& request);
  std::string evaluate(const pybind11::object& frame, const std::string& request) const;
  void to_onnx(const std::string& path, bool as_matrix) const;

 private:
  std::shared_ptr<const Model> model_;
  std::optional<RowReader> reader_;
  /// By request.
  std::map<std::string, RowPredictor> predictors_;
};

}  // namespace descent::python
