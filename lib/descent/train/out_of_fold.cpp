#include "descent/train/out_of_fold.hpp"

#include <algorithm>

#include "descent/core/text.hpp"
#include "descent/model/decode.hpp"
#include "descent/model/prediction_csv.hpp"
#include "descent/model/scorer.hpp"

namespace descent {
namespace {

void write_target(const Column& target, std::span<const float> cells, CsvWriter& csv) {
  if (target.kind == ColumnKind::categorical) {
    csv.text(target.categories[static_cast<std::size_t>(cells[target.slot])]);
  } else if (target.offset == 0) {
    csv.number(cells[target.slot]);
  } else {
    csv.number(target.value_in(cells));
  }
}

}  // namespace

OutOfFold::OutOfFold(const Model& ensemble, const Dataset& data, Team& team) : data_(data) {
  for (std::size_t member = 0; member < ensemble.members.size(); ++member) {
    members_.push_back(ensemble.alone(member));
    inferences_.emplace_back(members_.back(), *data.table, team);
  }
}

Metrics OutOfFold::metrics() {
  Scorer scorer(members_.front());
  for (std::size_t fold = 0; fold < members_.size(); ++fold) {
    scorer.add(inferences_[fold], data_.folds[fold]->split.validation);
  }
  return scorer.result("validation_");
}

void OutOfFold::save(const std::filesystem::path& file, Sync sync) {
  constexpr std::size_t rows_at_once = 8192;
  CsvWriter headings;
  headings.text("row");
  headings.text("fold");
  const std::vector<std::string> targets = data_.encoder.target_names();
  for (const std::string& name : targets) {
    headings.text(targets.size() == 1 ? "target" : "target_" + name);
  }
  PredictionColumns(data_.encoder).write_headings(headings);
  headings.end_row();

  AtomicFile out(file);
  out.write(headings.take());
  const std::span rows(data_.split.validation);
  for (std::size_t first = 0; first < rows.size(); first += rows_at_once) {
    out.write(lines_of(rows.subspan(first, std::min(rows_at_once, rows.size() - first))));
  }
  out.commit(sync);
}

std::string OutOfFold::lines_of(std::span<const std::uint32_t> rows) {
  const std::vector<const Column*> targets = data_.table->targets();
  std::vector<std::string> lines(rows.size());
  std::vector<double> decoded(members_.front().outputs());
  CsvWriter csv;
  for (std::size_t fold = 0; fold < members_.size(); ++fold) {
    const Encoder& encoder = members_[fold].encoder();
    const PredictionColumns columns(encoder);
    const Rows& held_out = data_.folds[fold]->split.validation;
    auto row = std::ranges::lower_bound(held_out, rows.front());
    const std::span own(row, std::ranges::upper_bound(held_out, rows.back()));
    inferences_[fold].for_batches(own, [&](ConstMatrix outputs, const Batch&) {
      for (std::size_t i = 0; i < outputs.rows; ++i, ++row) {
        csv.text(std::to_string(*row + 1));
        csv.text(std::to_string(fold + 1));
        for (const Column* target : targets) {
          write_target(*target, data_.table->row(*row), csv);
        }
        decode_outputs(encoder, outputs.row(i), decoded);
        columns.write_cells(decoded, csv);
        csv.end_row();
        lines[std::ranges::lower_bound(rows, *row) - rows.begin()] = csv.take();
      }
    });
  }
  return join(lines, "");
}

}  // namespace descent
