#include "descent/model/table_prediction.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/io/arrow/arrow_file.hpp"
#include "descent/table/row_stream.hpp"

namespace descent {
namespace {

/// Has the stream use every core, with chunks that take neither too much memory nor too long.
void prepare_stream(StreamOptions& options, const Model& model, const PredictionOptions& wanted) {
  constexpr std::size_t max_cells_of_chunk = 300'000;
  constexpr std::size_t max_explained_rows = 64;
  options.max_chunk_rows =
      wanted.explainer ? max_explained_rows : max_cells_of_chunk / model.outputs() + 1;
  options.parallelism.threads = wanted.threads.value_or(usable_cores());
}

std::vector<std::string> headings_of(std::vector<std::string> carried,
                                     const std::vector<std::string>& own) {
  for (const std::string& name : carried) {
    if (std::ranges::count(own, name) > 0) {
      throw InputError(fmt::format(
          "cannot keep the column {}: the output has such a column of its own; rename the table's",
          quote(name)));
    }
  }
  carried.insert(carried.end(), own.begin(), own.end());
  return carried;
}

/// Of the predictor's own columns. Classes that are all whole numbers stay so.
std::vector<std::string> arrow_types_of(const Model& model, const RowPredictor& predictor) {
  std::vector<std::string> types(predictor.headings().size(), "double");
  const std::vector<std::string>& classes = model.encoder().classes();
  const auto is_whole = [](const std::string& label) {
    return std::to_string(std::strtoll(label.c_str(), nullptr, 10)) == label;
  };
  if (predictor.has_label()) {
    types.front() = !classes.empty() && std::ranges::all_of(classes, is_whole) ? "int64" : "string";
  }
  return types;
}

/// Where the predictions for a table go. `Writer` is CsvWriter or ArrowBlocks.
template <class Writer>
struct Output {
  /// Each thread takes a copy.
  Writer writer;
  /// Is called once, before any rows are written.
  std::function<void(const std::vector<std::string>& headings, const RowPredictor&)> begin;
  std::function<void(std::string_view)> write;
};

/// What one thread needs to turn chunks into output.
template <class Writer>
struct alignas(128) PredictionLane {
  PredictionLane(const Model& model, const Table& table, const PredictionOptions& wanted,
                 Writer own)
      : predictor(model, table, wanted), writer(std::move(own)) {}

  void add(const RowStream::Lane& rows, std::size_t carried) {
    predictor.for_rows(consecutive_rows(0, rows.table.rows()), rows.rows_before,
                       [&](const RowPredictor::Row& answer) {
                         for (std::size_t item = 0; item < carried; ++item) {
                           writer.text(rows.carried[answer.row * carried + item]);
                         }
                         predictor.write_cells(answer, writer);
                         writer.end_row();
                       });
  }

  RowPredictor predictor;
  Writer writer;
};

template <class Writer>
void predict_into(const Output<Writer>& output, const Model& model,
                  const std::vector<TableSource>& sources, StreamOptions options, Log& log,
                  const PredictionOptions& wanted) {
  prepare_stream(options, model, wanted);
  RowStream stream(*model.schema, options, log);
  // A short table needs only one.
  std::vector<std::optional<PredictionLane<Writer>>> lanes(options.parallelism.threads);
  const auto lane_at = [&](std::size_t index) -> PredictionLane<Writer>& {
    return lanes[index]
               ? *lanes[index]
               : lanes[index].emplace(model, stream.lane(index).table, wanted, output.writer);
  };
  const RowPredictor& first = lane_at(0).predictor;
  const auto predict = [&](std::size_t index) {
    lane_at(index).add(stream.lane(index), stream.carried_names().size());
  };
  // The headings wait for the first rows, and rows wait while an input seems broken, so that a
  // table that is refused leaves no output unless it is long.
  constexpr std::size_t max_held_bytes = std::size_t{1} << 22U;
  std::string held;
  bool has_begun = false;
  const auto write_held = [&] {
    if (!std::exchange(has_begun, true)) {
      output.begin(headings_of(stream.carried_names(), first.headings()), first);
    }
    output.write(std::exchange(held, {}));
  };
  const auto deliver = [&](std::size_t index) {
    held += lane_at(index).writer.take();
    if (stream.lane(index).table.rows() > 0 &&
        (!stream.lane(index).drifts || held.size() > max_held_bytes)) {
      write_held();
    }
  };
  stream.read(sources, {{Stage::Order::at_once, predict}, {Stage::Order::in_turn, deliver}});
  write_held();
}

}  // namespace

void predict_table(const Model& model, const std::vector<TableSource>& sources,
                   StreamOptions options, Formulas formulas,
                   const std::function<void(std::string_view)>& write, Log& log,
                   const PredictionOptions& wanted) {
  const auto begin = [&](const std::vector<std::string>& headings, const RowPredictor&) {
    CsvWriter csv(formulas);
    std::ranges::for_each(headings, [&](const std::string& name) { csv.text(name); });
    csv.end_row();
    write(csv.take());
  };
  predict_into<CsvWriter>({CsvWriter(formulas), begin, write}, model, sources, std::move(options),
                          log, wanted);
}

void predict_to_arrow_file(const Model& model, const std::vector<TableSource>& sources,
                           StreamOptions options, const std::filesystem::path& path, Log& log,
                           const PredictionOptions& wanted) {
  ArrowFileWriter file(path);
  const auto begin = [&](const std::vector<std::string>& headings, const RowPredictor& predictor) {
    file.begin(headings, arrow_types_of(model, predictor), sources.front().path);
  };
  predict_into<ArrowBlocks>({{}, begin, [&](std::string_view blocks) { file.write(blocks); }},
                            model, sources, std::move(options), log, wanted);
  file.commit();
}

void PredictionTable::add(RowPredictor& predictor, std::size_t rows, std::size_t rows_before) {
  headings.assign(predictor.headings().begin() + (predictor.has_label() ? 1 : 0),
                  predictor.headings().end());
  predictor.for_rows(consecutive_rows(0, rows), rows_before, [&](const RowPredictor::Row& answer) {
    labels.insert(labels.end(), predictor.has_label() ? 1 : 0, answer.label);
    numbers.insert(numbers.end(), answer.numbers.begin(), answer.numbers.end());
  });
}

void predict_in_parts(const Model& model, const std::vector<TableSource>& sources,
                      StreamOptions options, Log& log, const PredictionOptions& wanted,
                      const std::function<void(PredictionTable&)>& use) {
  prepare_stream(options, model, wanted);
  RowStream stream(*model.schema, options, log);
  std::vector<std::optional<RowPredictor>> predictor(options.parallelism.threads);
  std::vector<PredictionTable> parts(predictor.size());
  parts.front().add(predictor.front().emplace(model, stream.lane(0).table, wanted), 0);
  use(parts.front());
  const auto predict = [&](std::size_t index) {
    const RowStream::Lane& lane = stream.lane(index);
    parts[index] = {};
    parts[index].add(
        predictor[index] ? *predictor[index] : predictor[index].emplace(model, lane.table, wanted),
        lane.table.rows(), lane.rows_before);
  };
  const auto deliver = [&](std::size_t index) { use(parts[index]); };
  stream.read(sources, {{Stage::Order::at_once, predict}, {Stage::Order::in_turn, deliver}});
}

std::vector<Prediction> predict_rows(const Model& model, const std::vector<NamedRow>& rows) {
  return Predictor(model).predict_rows(rows);
}

Prediction predict_row(const Model& model, const NamedRow& row) {
  return Predictor(model).predict(row);
}

}  // namespace descent
