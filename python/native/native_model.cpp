#include "native_model.hpp"

#include <pybind11/stl.h>

#include "background.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/io/arrow/arrow_table.hpp"
#include "descent/model/explain/table_explanation.hpp"
#include "descent/model/onnx_export.hpp"

namespace descent::python {
namespace {

struct Request {
  PredictionOptions wanted;
  bool explains = false;
  std::optional<std::string> output;
  std::string by;
  bool allow_drift = true;
  std::optional<std::int64_t> threads;

  void declare(Options& options) {
    options.add("coverage", wanted.interval, "Of an interval.");
    options.add("layer", wanted.layer, "The layer to give.");
    options.add("only_labels", wanted.only_labels, "Leave out the probabilities.");
    options.add("explains", explains, "Give contributions.");
    options.add("output", output, "The one to explain.");
    options.add("by", by, "The column whose values are scored one by one.");
    options.add("allow_drift", allow_drift, "Only warn of a broken input.");
    options.add("threads", threads, "By default all cores.").at_least(1);
  }
};

pybind11::tuple tuple_of(const PredictionTable& table) {
  return pybind11::make_tuple(table.headings, table.labels, bytes_of(table.numbers));
}

void throw_if_stopped(Background& job) {
  if (job.should_stop({})) {
    throw Error("the call was stopped");
  }
}

Cell cell_of(const pybind11::handle& cell) {
  if (cell.is_none()) {
    return {};
  }
  // A whole number goes as its digits, since a double may not hold it.
  return pybind11::isinstance<pybind11::float_>(cell)
             ? Cell(cell.cast<double>())
             : Cell(pybind11::str(cell).cast<std::string>());
}

}  // namespace

std::shared_ptr<const ArrowTable> table_of(const pybind11::object& frame) {
  if (frame.is_none()) {
    return nullptr;
  }
  const pybind11::object capsule = frame.attr("__arrow_c_stream__")();
  void* stream = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
  return stream != nullptr ? import_arrow_stream(*static_cast<ArrowArrayStream*>(stream))
                           : throw pybind11::error_already_set();
}

pybind11::bytearray bytes_of(const std::vector<double>& numbers) {
  return {static_cast<const char*>(static_cast<const void*>(numbers.data())),
          numbers.size() * sizeof(double)};
}

std::string NativeModel::describe() const {
  const OutputHead head = model_->output_head();
  Value columns = Value::list();
  Value group;
  for (const Column& column : model_->schema->columns) {
    if (column.is_given_to_predict() || column.role == Role::group) {
      columns.push_back(column.name);
    }
    if (column.role == Role::group) {
      group = column.name;
    }
  }
  return to_json(Value::map({{"task", name_of(head.task())},
                             {"outputs", Value::list_of(head.names())},
                             {"targets", Value::list_of(head.encoding().target_names())},
                             {"thresholds", Value::list_of(model_->head.thresholds)},
                             {"columns", columns},
                             {"group", group}}));
}

pybind11::tuple NativeModel::answer(const pybind11::object& frame, const std::string& request,
                                    const pybind11::object& background) const {
  return tuple_of(Background::run([model = model_, asked = from_value<Request>(parse_json(request)),
                                   rows = table_of(frame),
                                   usual = table_of(background)](Background& job) {
    const StreamOptions options{.allow_drift = asked.allow_drift};
    PredictionOptions wanted = asked.wanted;
    wanted.threads = asked.threads;
    if (asked.explains) {
      wanted.explainer = std::make_shared<Explainer>(
          *model, asked.output,
          usual ? std::optional(read_background(*model, {{"background", {}, usual}}, options, job))
                : std::nullopt);
    }
    PredictionTable table;
    predict_in_parts(
        *model, {{"the table", {}, rows}}, options, job, wanted, [&](PredictionTable& part) {
          throw_if_stopped(job);
          table.headings = part.headings;
          std::ranges::move(part.labels, std::back_inserter(table.labels));
          table.numbers.insert(table.numbers.end(), part.numbers.begin(), part.numbers.end());
        });
    return table;
  }));
}

pybind11::tuple NativeModel::answer_rows(const pybind11::list& rows, const std::string& request) {
  std::vector<NamedRow> named;
  for (const pybind11::handle row : rows) {
    named.emplace_back();
    for (const auto& [name, cell] : row.cast<pybind11::dict>()) {
      named.back().emplace(name.cast<std::string>(), cell_of(cell));
    }
  }
  RowReader& reader = reader_ ? *reader_ : reader_.emplace(*model_->schema);
  if (!predictors_.contains(request)) {
    // Each has buffers, and a caller may ask for ever new coverages.
    if (constexpr std::size_t max_kept = 4; predictors_.size() == max_kept) {
      predictors_.clear();
    }
    predictors_.try_emplace(request, *model_, reader.table(),
                            from_value<Request>(parse_json(request)).wanted);
  }
  MemoryLog log;
  reader.read(named, log);
  PredictionTable table;
  table.add(predictors_.at(request), named.size());
  // This may let another thread run.
  issue_warnings(log);
  return tuple_of(table);
}

std::string NativeModel::evaluate(const pybind11::object& frame, const std::string& request) const {
  return Background::run([model = model_, asked = from_value<Request>(parse_json(request)),
                          rows = table_of(frame)](Background& job) {
    const Evaluation evaluation =
        evaluate_table(*model, {{"the table", {}, rows}}, {.allow_drift = asked.allow_drift}, job,
                       {asked.by, asked.threads, [&] { throw_if_stopped(job); }});
    return to_json(evaluation_to_value(evaluation, *model));
  });
}

void NativeModel::to_onnx(const std::string& path, bool as_matrix) const {
  write_file(path, Background::run([=, model = model_](Background& job) {
               return export_onnx(*model, job, as_matrix ? OnnxPorts::matrix : OnnxPorts::columns);
             }));
}

}  // namespace descent::python
