// descent._native, whose interface is in _native.pyi.

#include <fmt/format.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cmath>

#include "background.hpp"
#include "descent/core/text.hpp"
#include "descent/fit/fit_plan.hpp"
#include "descent/fit/planner.hpp"
#include "descent/formats/json.hpp"
#include "descent/io/arrow/arrow_helper.hpp"
#include "descent/io/arrow/arrow_table.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/table_prediction.hpp"
#include "descent/report/diagnostics.hpp"
#include "descent/report/run_page.hpp"
#include "descent/report/run_reporter.hpp"
#include "descent/run/migration.hpp"
#include "descent/run/run.hpp"
#include "descent/run/summary_file.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/table/row_stream.hpp"
#include "native_model.hpp"

namespace descent::python {
namespace {

namespace py = pybind11;

/// Throws if the training diverged. Any other message is left for Python to raise.
void prepare_message(Summary& summary) {
  if (summary.status == Status::diverged) {
    throw NonFiniteError(summary.message);
  }
  summary.message = in_python_terms(summary.message);
}

void check_classes(const Table& table, std::vector<std::string> labels) {
  std::vector<std::string> classes = table.classes();
  std::ranges::sort(classes);
  std::ranges::sort(labels);
  if (!labels.empty() && classes != labels) {
    std::vector<std::string> lost;
    std::ranges::set_difference(labels, classes, std::back_inserter(lost));
    throw InputError(fmt::format(
        "y: the label {} is read as a missing one, or as another spelling of a label; give each a "
        "text of its own that is not empty, and differs by more than letter case",
        quote(lost.empty() ? "" : lost.front())));
  }
}

/// For each record of the training table in turn, the outputs of the model that held it out, or
/// NaN.
std::vector<double> held_out_outputs(const Plan& plan, const FitResult& result,
                                     std::size_t records) {
  constexpr std::size_t max_outputs = 100;
  const Table& table = plan.table();
  const std::size_t width = result.model->outputs();
  if (width > max_outputs) {
    return {};
  }
  std::vector<double> outputs(records * width, NAN);
  ThreadPool(table.threads()).run(result.held_out.size(), [&](std::size_t index) {
    const HeldOut& part = result.held_out[index];
    Rows rows = part.split.validation;
    std::erase_if(rows, [&](std::uint32_t row) { return row >= table.file_rows().train; });
    BatchPredictor(part.model, table)
        .for_rows(rows, [&](std::size_t row, std::span<const double> values) {
          std::ranges::copy(values, &outputs.at((table.labels().record_of(row) - 1) * width));
        });
  });
  return outputs;
}

struct Fitted {
  Model model;
  /// JSON of the summary, the history, the importance of each input, and the page.
  std::string facts;
  std::vector<double> held_out;
};

Fitted describe_fit(const Plan& plan, const FitResult& result, std::size_t records) {
  const std::optional<Importance> importance = affordable_importance(plan, result, true);
  RunRecord record{.name = join(plan.table().schema().targets),
                   .config = to_value(plan.config),
                   .curves = Curves::of(result.history),
                   .summary = summary_to_value(result.summary, plan),
                   .diagnostics = Value::map()};
  add_diagnostics(plan, result, importance, record.diagnostics);
  Value history = Value::map();
  for (std::size_t col = 0; col < record.curves.names.size(); ++col) {
    history.set(record.curves.names[col], Value::list_of(record.curves.columns[col]));
  }
  return {result.model.value(),
          to_json(Value::map({{"summary", record.summary},
                              {"history", history},
                              {"effects", to_value(importance.value().effects)},
                              {"page", run_page(record)}})),
          held_out_outputs(plan, result, records)};
}

py::tuple fit_frame(const py::object& frame, const py::object& validation,
                    const std::string& settings, const std::vector<std::string>& labels,
                    const py::object& show) {
  const Config config =
      config_for_frames(parse_json(settings), {table_of(frame), table_of(validation)});
  const auto work = [=, records = py::len(frame)](Background& job) {
    Planner planner(job, [&] { return job.should_stop({}); });
    check_classes(*planner.table_of(config), labels);
    const Plan plan = planner.plan(config, job);
    FitResult result = fit(plan, job);
    prepare_message(result.summary);
    return describe_fit(plan, result, records);
  };
  Fitted fitted = Background::run(work, {show});
  return py::make_tuple(std::make_unique<NativeModel>(std::move(fitted.model)), fitted.facts,
                        bytes_of(fitted.held_out));
}

/// The config is a file, or else JSON.
std::string train_config(const std::string& file, const std::string& json, const std::string& out,
                         const std::vector<std::string>& overrides, const std::string& existing,
                         const py::object& show, const py::object& on_epoch) {
  // An interrupted run may still hold its folder.
  Background::wait_for_abandoned();
  const auto work = [=](Background& job) {
    const bool resumes = existing == "resume";
    const Start start = resumes && std::filesystem::exists(out) ? Start::resumed : Start::fresh;
    Config config = json.empty() ? read_config(file, overrides, start)
                                 : config_of_map(parse_json(json), overrides, start);
    RunOptions options{
        out,
        resumes ? Existing::resume
                : (existing == "overwrite" ? Existing::overwrite : Existing::refuse),
        [](const auto& folder) { return std::make_unique<RunReporter>(folder, true); },
        MemoryLog(&job)};
    const Plan plan = plan_run(resumes ? config_for_folder(std::move(config), out) : config,
                               options.earlier, [&] { return job.should_stop({}); });
    options.folder = out.empty() ? new_run_folder(file) : options.folder;
    Summary summary = run(plan, options, job);
    prepare_message(summary);
    return to_json(summary_to_value(summary, plan, options.folder));
  };
  return Background::run(work, {show, on_epoch});
}

void raise_as(PyObject* type, const std::string& message) {
  // A message may quote a file's bytes.
  PyErr_SetObject(type,
                  py::bytes(in_python_terms(message)).attr("decode")("utf-8", "replace").ptr());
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
      .def("answer_rows", &NativeModel::answer_rows)
      .def("evaluate", &NativeModel::evaluate)
      .def("to_onnx", &NativeModel::to_onnx)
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
  module.def("train", train_config);
  py::module_::import("atexit").attr("register")(py::cpp_function(Background::wait_for_abandoned));
}

}  // namespace
}  // namespace descent::python

PYBIND11_MODULE(_native, module) { descent::python::define(module); }
