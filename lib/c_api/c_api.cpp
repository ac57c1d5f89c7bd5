#include "descent/c_api.h"

#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "descent/model/batch_predictor.hpp"
#include "descent/model/model_file.hpp"
#include "descent/table/cell_writer.hpp"

struct DescentModel {
  explicit DescentModel(descent::Model loaded)
      : model(std::make_shared<const descent::Model>(std::move(loaded))) {
    for (std::size_t place = 0; const descent::Column& column : model->schema->columns) {
      if (column.is_given_to_predict()) {
        places.push_back(place);
        names.push_back(column.name);
        kinds.push_back(name_of(column.is_input() ? column.kind : descent::ColumnKind::ignored));
      }
      ++place;
    }
  }

  std::shared_ptr<const descent::Model> model;
  descent::OutputHead head = model->output_head();
  std::string task = name_of(head.task());
  /// For each input: its place among the schema's columns, its name and its kind.
  std::vector<std::size_t> places;
  std::vector<std::string> names;
  std::vector<std::string> kinds;
};

struct DescentPredictor {
  explicit DescentPredictor(DescentModel source) : loaded(std::move(source)) {
    predictor.keep_derived_weights();
  }

  /// `write(row, column, i)` writes cell i of all the rows' cells. `use(row, values)` takes a
  /// result.
  template <class Write, class Use>
  void predict(std::size_t count, const Write& write, const Use& use) {
    for (std::size_t first = 0; first < count; first += rows.size()) {
      const std::size_t size = std::min(rows.size(), count - first);
      for (std::size_t row = 0; row < size; ++row) {
        write_row(row, first + row, write);
      }
      predictor.for_rows(
          std::span(rows).first(size), [&](std::size_t row, std::span<const double> values) {
            if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
              throw descent::InputError(
                  fmt::format("row {}: its numbers are so far from the training rows' that the "
                              "prediction is not finite; check their units",
                              first + row + 1));
            }
            use(first + row, values);
          });
    }
  }

  template <class Write>
  void write_row(std::size_t row, std::size_t given_row, const Write& write) {
    try {
      for (std::size_t input = 0; input < loaded.places.size(); ++input) {
        if (const std::size_t column = loaded.places[input];
            cells.table().columns()[column].is_input()) {
          write(row, column, given_row * loaded.places.size() + input);
        }
      }
    } catch (const descent::InputError& error) {
      // The cell was converted by itself, as the first row.
      const std::string_view message = error.what();
      throw descent::InputError(
          fmt::format("row {}:{}", given_row + 1, message.substr(message.find(':') + 1)));
    }
  }

  DescentModel loaded;
  descent::Rows rows = descent::consecutive_rows(0, descent::BatchPredictor::max_rows);
  descent::CellWriter cells{*loaded.model->schema, rows.size()};
  descent::BatchPredictor predictor{*loaded.model, cells.table()};
};

namespace {

/// A fixed array, since the failure may be a lack of memory.
thread_local std::array<char, 2048> last_error{};

DescentStatus failure(DescentStatus status, const char* message) noexcept {
  last_error.at(std::string_view(message).copy(last_error.data(), last_error.size() - 1)) = '\0';
  return status;
}

template <class Work>
DescentStatus guarded(bool has_arguments, const Work& work) noexcept {
  if (!has_arguments) {
    return failure(DESCENT_BAD_INPUT, "an argument that is needed is NULL");
  }
  try {
    work();
    return DESCENT_OK;
  } catch (const descent::InputError& error) {
    return failure(DESCENT_BAD_INPUT, error.what());
  } catch (const std::exception& error) {
    return failure(DESCENT_FAILED, error.what());
  }
}

/// The handle is NULL after a failure.
template <class Handle, class Make>
DescentStatus create(Handle** handle, bool has_arguments, const Make& make) noexcept {
  if (handle != nullptr) {
    *handle = nullptr;
  }
  return guarded(has_arguments && handle != nullptr,
                 [&] { *handle = std::make_unique<Handle>(make()).release(); });
}

const char* text_at(const std::vector<std::string>& texts, std::size_t index) {
  return index < texts.size() ? texts[index].c_str() : nullptr;
}

}  // namespace

const char* descent_last_error() { return last_error.data(); }
const char* descent_version() { return DESCENT_VERSION; }

DescentStatus descent_load_file(const char* path, DescentModel** model) {
  return create(model, path != nullptr, [&] { return descent::load_model(path); });
}

DescentStatus descent_load_memory(const void* bytes, size_t size, DescentModel** model) {
  return create(model, bytes != nullptr, [&] {
    const std::string name = "the model in memory";
    return model_from(descent::parse_safetensors({static_cast<const char*>(bytes), size}, name),
                      name);
  });
}

void descent_free_model(DescentModel* model) { delete model; }

const char* descent_task(const DescentModel* model) {
  return model != nullptr ? model->task.c_str() : nullptr;
}
size_t descent_input_count(const DescentModel* model) {
  return model != nullptr ? model->names.size() : 0;
}

const char* descent_input_name(const DescentModel* model, size_t input) {
  return model != nullptr ? text_at(model->names, input) : nullptr;
}

const char* descent_input_kind(const DescentModel* model, size_t input) {
  return model != nullptr ? text_at(model->kinds, input) : nullptr;
}

size_t descent_output_count(const DescentModel* model) {
  return model != nullptr ? model->head.names().size() : 0;
}

const char* descent_output_name(const DescentModel* model, size_t output) {
  return model != nullptr ? text_at(model->head.names(), output) : nullptr;
}

double descent_label_threshold(const DescentModel* model, size_t output) {
  const bool is_label =
      output < descent_output_count(model) && model->head.task() == descent::Task::multilabel;
  return is_label ? model->head.threshold_of(output) : NAN;
}

DescentStatus descent_create_predictor(const DescentModel* model, DescentPredictor** predictor) {
  return create(predictor, model != nullptr, [&] { return *model; });
}

void descent_free_predictor(DescentPredictor* predictor) { delete predictor; }

DescentStatus descent_predict(DescentPredictor* predictor, size_t rows, const double* numbers,
                              const char* const* texts, double* outputs, int32_t* classes) {
  const bool has_arrays = outputs != nullptr && (numbers != nullptr || texts != nullptr);
  return guarded(predictor != nullptr && (has_arrays || rows == 0), [&] {
    const descent::OutputHead& head = predictor->loaded.head;
    const auto write = [&](std::size_t row, std::size_t column, std::size_t i) {
      if (texts != nullptr && texts[i] != nullptr) {
        predictor->cells.set(row, column, std::string_view(texts[i]));
      } else {
        predictor->cells.set(row, column, numbers != nullptr ? numbers[i] : NAN);
      }
    };
    predictor->predict(rows, write, [&](std::size_t row, std::span<const double> values) {
      std::ranges::copy(values, outputs + row * values.size());
      if (classes != nullptr) {
        classes[row] = head.task() == descent::Task::classification
                           ? static_cast<std::int32_t>(head.predicted_class(values))
                           : -1;
      }
    });
  });
}

DescentStatus descent_predict_matrix(DescentPredictor* predictor, size_t rows, const float* inputs,
                                     float* outputs) {
  return guarded(
      predictor != nullptr && ((inputs != nullptr && outputs != nullptr) || rows == 0), [&] {
        const auto write = [&](std::size_t row, std::size_t column, std::size_t i) {
          predictor->cells.set(row, column, inputs[i]);
        };
        predictor->predict(rows, write, [&](std::size_t row, std::span<const double> values) {
          std::ranges::transform(values, outputs + row * values.size(),
                                 [](double value) { return static_cast<float>(value); });
        });
      });
}
