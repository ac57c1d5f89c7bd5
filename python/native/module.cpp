// descent._native, whose interface is in _native.pyi.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "background.hpp"
#include "descent/fit/fit_plan.hpp"
#include "descent/fit/planner.hpp"
#include "descent/formats/json.hpp"
#include "descent/io/arrow/arrow_helper.hpp"
#include "descent/io/arrow/arrow_table.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/table_prediction.hpp"
#include "descent/report/run_reporter.hpp"
#include "descent/run/migration.hpp"
#include "descent/run/run.hpp"
#include "descent/run/summary_file.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/table/row_stream.hpp"

namespace descent::python {
namespace {

namespace py = pybind11;

std::shared_ptr<const ArrowTable> table_of(const py::object& frame) {
  const py::object capsule = frame.attr("__arrow_c_stream__")();
  void* stream = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
  return stream != nullptr ? import_arrow_stream(*static_cast<ArrowArrayStream*>(stream))
                           : throw py::error_already_set();
}

py::tuple tuple_of(const PredictionTable& table) {
  const auto bytes = std::as_bytes(std::span(table.numbers));
  return py::make_tuple(
      table.headings, table.labels,
      py::bytearray(static_cast<const char*>(static_cast<const void*>(bytes.data())),
                    bytes.size()));
}

class NativeModel {
 public:
  explicit NativeModel(Model model) : model_(std::move(model)) {}

  const Model& model() const { return model_; }

  std::string describe() const {
    const OutputHead head = model_.output_head();
    Value columns = Value::list();
    for (const Column& column : model_.schema->columns) {
      if (column.role != Role::target && column.role != Role::weight) {
        columns.push_back(column.name);
      }
    }
    return to_json(Value::map({{"task", name_of(head.task())},
                               {"outputs", Value::list_of(head.names())},
                               {"targets", head.encoding().targets.size()},
                               {"thresholds", Value::list_of(model_.head.thresholds)},
                               {"decimal", name_of(model_.schema->decimal)},
                               {"columns", columns}}));
  }

  py::tuple answer(const py::object& frame, std::optional<double> interval, bool explains,
                   const std::optional<std::string>& output, bool allow_drift) const {
    const TableSource source{"the table", {}, table_of(frame)};
    MemoryLog log;
    PredictionTable table;
    {
      const py::gil_scoped_release others_may_run;
      const auto explainer = explains ? std::make_shared<Explainer>(model_, output) : nullptr;
      predict_in_parts(model_, {source}, {.allow_drift = allow_drift}, log, {interval, explainer},
                       [&](PredictionTable& part) {
                         table.headings = part.headings;
                         std::ranges::move(part.labels, std::back_inserter(table.labels));
                         std::ranges::copy(part.numbers, std::back_inserter(table.numbers));
                       });
    }
    issue_warnings(log);
    return tuple_of(table);
  }

  /// It keeps its buffers, which the GIL guards.
  py::tuple predict_rows(const std::vector<NamedRow>& rows) {
    if (!predictor_) {
      predictor_.emplace(model_, reader_.emplace(*model_.schema).table());
    }
    MemoryLog log;
    reader_->read(rows, log);
    PredictionTable table;
    table.add(*predictor_, rows.size());
    // This may let another thread run.
    issue_warnings(log);
    return tuple_of(table);
  }

 private:
  Model model_;
  std::optional<RowReader> reader_;
  std::optional<RowPredictor> predictor_;
};

void check_converged(const Summary& summary) {
  if (summary.status == Status::diverged) {
    throw NonFiniteError(summary.message);
  }
}

py::tuple fit_frame(const py::object& frame, const std::string& settings, py::object show) {
  const Config config = config_for_frame(parse_json(settings), table_of(frame));
  Background background(std::move(show));
  FitResult result;
  std::string summary;
  background.run([&] {
    const Plan plan = plan_run(config, background, [&] { return background.should_stop({}); });
    result = fit(plan, background);
    summary = to_json(summary_to_value(result.summary, plan));
  });
  check_converged(result.summary);
  return py::make_tuple(std::make_unique<NativeModel>(std::move(result.model.value())), summary);
}

std::string train_file(const std::string& file, const std::string& out,
                       const std::vector<std::string>& overrides, const std::string& existing,
                       py::object show) {
  const bool resumes = existing == "resume";
  Background background(std::move(show));
  std::string saved;
  background.run([&] {
    Config config = read_config(
        file, overrides, resumes && std::filesystem::exists(out) ? Start::resumed : Start::fresh);
    RunOptions options{
        out,
        resumes ? Existing::resume
                : (existing == "overwrite" ? Existing::overwrite : Existing::refuse),
        [](const auto& folder) { return std::make_unique<RunReporter>(folder, true); },
        MemoryLog(&background)};
    const Plan plan = plan_run(resumes ? config_for_folder(std::move(config), out) : config,
                               options.earlier, [&] { return background.should_stop({}); });
    options.folder = out.empty() ? new_run_folder(file) : options.folder;
    const Summary summary = run(plan, options, background);
    check_converged(summary);
    saved = to_json(summary_to_value(summary, plan, options.folder));
  });
  return saved;
}

void raise_as(PyObject* type, const std::string& message) {
  // A message may quote a file's bytes.
  PyErr_SetObject(type, py::bytes(message).attr("decode")("utf-8", "replace").ptr());
}

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as(PyExc_ValueError, error.what());
  } catch (const NonFiniteError& error) {
    raise_as(PyExc_FloatingPointError, error.what());
  } catch (const SystemError& error) {
    raise_as(PyExc_OSError, error.what());
  }
}

void define(py::module_& module) {
  py::register_local_exception_translator(translate);
  set_arrow_python(py::str(py::module_::import("sys").attr("executable")));
  py::class_<NativeModel>(module, "Model")
      .def("describe", &NativeModel::describe)
      .def("answer", &NativeModel::answer)
      .def("predict_rows", &NativeModel::predict_rows)
      .def("save",
           [](const NativeModel& self, const std::string& path) { save_model(path, self.model()); })
      .def("to_bytes", [](const NativeModel& self) {
        return py::bytes(safetensors_bytes(model_to_file(self.model())));
      });
  module.def("from_bytes", [](const std::string& bytes) {
    const std::string name = "the pickled model";
    return std::make_unique<NativeModel>(model_from(parse_safetensors(bytes, name), name));
  });
  module.def("load", [](const std::string& path) {
    return std::make_unique<NativeModel>(load_model(path));
  });
  module.def("fit", fit_frame);
  module.def("train", train_file);
}

}  // namespace
}  // namespace descent::python

PYBIND11_MODULE(_native, module) { descent::python::define(module); }
