#include "descent/model/evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/model/metrics/baseline.hpp"
#include "descent/model/metrics/scorer.hpp"
#include "descent/table/categories.hpp"
#include "descent/table/row_stream.hpp"

namespace descent {
namespace {

/// Scores the rows of each value of a column by themselves.
class SegmentScorer {
 public:
  SegmentScorer(const Model& model, std::string column)
      : model_(model), column_(std::move(column)) {}

  void add(const BatchPredictor& predictor, const PredictedBatch& row, std::string_view cell) {
    Segment*& segment = by_text_[std::string(cell)];
    if (segment == nullptr) {
      segment = &segment_of(trim(cell));
    }
    ++segment->rows;
    segment->scorer.add_batch(predictor, row);
  }

  std::vector<PartScores> result() {
    std::vector<PartScores> all;
    all.reserve(segments_.size());
    for (Segment& segment : segments_) {
      all.push_back({segment.name, segment.rows, segment.scorer.result()});
    }
    std::ranges::stable_sort(all, std::greater(), &PartScores::rows);
    return all;
  }

 private:
  struct Segment {
    std::string name;
    Scorer scorer;
    std::size_t rows = 0;
  };

  /// Spellings of one value, such as `7` and `7.0`, are one segment.
  Segment& segment_of(std::string_view text) {
    Segment*& segment = by_spelling_[loose_spelling(text, model_.schema->decimal)];
    const std::size_t most = std::clamp<std::size_t>(100'000 / model_.outputs(), 20, 1000);
    if (segment == nullptr && segments_.size() == most) {
      throw InputError(fmt::format(
          "the column {} has over {} values, too many to score one by one; choose a column of "
          "fewer values, or group its values first",
          quote(column_), most));
    }
    return segment != nullptr
               ? *segment
               : *(segment = &segments_.emplace_back(Segment{std::string(text), Scorer(model_)}));
  }

  const Model& model_;
  std::string column_;
  std::deque<Segment> segments_;
  std::unordered_map<std::string, Segment*> by_text_;
  std::unordered_map<std::string, Segment*> by_spelling_;
};

/// All that `evaluate_table` measures of a table.
struct Meters {
  Meters(const Model& model, const Table& table, ThreadPool& pool)
      : predictor(model, table, pool),
        scorer(model),
        baseline(model.encoder().output()),
        drift(model.histograms, table) {}

  /// The last of each row's carried cells names its segment.
  void score(const RowStream::Lane& lane, SegmentScorer* segments) {
    const Rows rows = consecutive_rows(0, lane.table.rows());
    predictor.for_batches(rows, [&](const PredictedBatch& predicted) {
      scorer.add_batch(predictor, predicted);
      for (std::size_t i = 0; segments != nullptr && i < predicted.rows(); ++i) {
        const std::size_t end = (predicted.batch.ids[i] + 1) * (lane.carried.size() / rows.size());
        segments->add(predictor, predicted.row_range(i, 1), lane.carried[end - 1]);
      }
    });
    baseline.add(predictor.labels(), rows);
  }

  BatchPredictor predictor;
  Scorer scorer;
  Baseline baseline;
  DriftMeter drift;
};

Value part_scores_to_value(const std::vector<PartScores>& parts) {
  Value by_name = Value::map();
  for (const auto& [name, rows, metrics] : parts) {
    by_name.entries().push_back({name, metrics_to_value(metrics)});
    if (rows > 0) {
      by_name.entries().back().value.set("rows", rows);
    }
  }
  return by_name;
}

}  // namespace

Evaluation evaluate_table(const Model& model, const std::vector<TableSource>& sources,
                          StreamOptions options, Log& log, const EvaluationOptions& wanted) {
  const std::string& segment_column = wanted.segment_column;
  options.with_targets = true;
  options.may_lack_targets = !model.histograms.empty() && segment_column.empty();
  options.parallelism.threads = 1;
  options.carry.assign(segment_column.empty() ? 0 : 1, segment_column);
  RowStream stream(*model.schema, options, log);
  ThreadPool pool(wanted.threads ? static_cast<std::size_t>(*wanted.threads) : usable_cores());
  // The table's columns are known once the first file is open.
  std::optional<Meters> meters;
  SegmentScorer segments(model, segment_column);
  std::size_t rows = 0;
  const auto add = [&](std::size_t lane) {
    wanted.before_chunk();
    const Table& table = stream.lane(lane).table;
    (meters ? *meters : meters.emplace(model, table, pool)).drift.add();
    if (!table.targets().empty()) {
      meters->score(stream.lane(lane), segment_column.empty() ? nullptr : &segments);
    }
    rows += table.rows();
  };
  stream.read(sources, {{Stage::Order::in_turn, add}});
  if (rows == 0) {
    throw InputError(
        "no row has a target, so there is nothing to score; rows without targets can only be "
        "predicted");
  }
  const Value drift = model.histograms.empty() ? Value() : meters->drift.result();
  if (stream.lane(0).table.targets().empty()) {
    return {{}, {}, rows, {}, drift};
  }
  Evaluation evaluation{meters->scorer.result(),
                        meters->scorer.classes().confusion(),
                        rows,
                        meters->baseline.result(),
                        drift,
                        {},
                        segments.result()};
  for (const std::string& target : model.encoder().target_names()) {
    evaluation.targets.push_back(
        {target, 0,
         meters->scorer.of_target(evaluation.targets.size(),
                                  model.encoder().output().targets.size())});
  }
  return evaluation;
}

Value evaluation_to_value(const Evaluation& evaluation, const Model& model) {
  const OutputEncoding& output = model.encoder().output();
  Value value = metrics_to_value(evaluation.metrics);
  value.set("rows", evaluation.rows);
  if (!evaluation.confusion.empty()) {
    value.set("classes", Value::list_of(output.classes));
    value.set("confusion_matrix", to_value(evaluation.confusion));
  }
  if (evaluation.confusion.size() == 2) {
    value.set("positive", output.classes[output.positive]);
  }
  value.set("threshold", model.output_head().describe_thresholds());
  if (!evaluation.metrics.empty()) {
    value.set("baseline", metrics_to_value(evaluation.baseline));
    value.set("targets", part_scores_to_value(evaluation.targets));
  }
  if (!evaluation.segments.empty()) {
    value.set("segments", part_scores_to_value(evaluation.segments));
  }
  value.set("drift", evaluation.drift);
  return value;
}

}  // namespace descent
