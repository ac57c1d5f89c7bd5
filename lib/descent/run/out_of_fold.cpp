#include "descent/run/out_of_fold.hpp"

#include <algorithm>
#include <deque>

#include "descent/core/text.hpp"
#include "descent/model/row_predictor.hpp"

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

/// A column for each of more classes would make the file many times as large as its table.
constexpr std::size_t max_listed_classes = 100;

class OutOfFoldWriter {
 public:
  OutOfFoldWriter(const Table& table, std::span<const HeldOut> folds)
      : table_(table), folds_(folds), ids_(table_.labels().ids()) {
    for (const HeldOut& fold : folds_) {
      predictor_.emplace_back(fold.model, table_);
    }
  }

  std::string headings() const {
    const Encoder& encoder = folds_.front().model.encoder();
    std::vector<std::string> names{"row", "fold"};
    for (const std::string& name : encoder.target_names()) {
      names.push_back(targets_.size() == 1 ? "target" : "target_" + name);
    }
    std::ranges::copy(
        is_brief_ ? std::vector<std::string>{"prediction", "probability", "probability_of_target"}
                  : predictor_.front().headings(),
        std::back_inserter(names));
    if (const Column* id = table_.schema().id()) {
      names.insert(names.begin() + 1,
                   id->name + (std::ranges::count(names, id->name) > 0 ? "_" : ""));
    }
    CsvWriter csv;
    std::ranges::for_each(names, [&](const std::string& name) { csv.text(name); });
    csv.end_row();
    return csv.take();
  }

  /// For the held-out rows among so many of the table's.
  std::string lines(std::size_t first, std::size_t count) {
    std::vector<std::string> lines(count);
    for (std::size_t fold = 0; fold < folds_.size(); ++fold) {
      const Rows& held_out = folds_[fold].split.validation;
      const std::span own(std::ranges::lower_bound(held_out, first),
                          std::ranges::lower_bound(held_out, first + count));
      predictor_[fold].for_rows(own, 0, [&](const RowPredictor::Row& answer) {
        write_known_cells(answer.row, fold);
        is_brief_ ? write_brief_cells(answer) : predictor_[fold].write_cells(answer, csv_);
        csv_.end_row();
        lines[answer.row - first] = csv_.take();
      });
    }
    return join(lines, "");
  }

 private:
  void write_known_cells(std::size_t row, std::size_t fold) {
    csv_.text(std::to_string(table_.labels().record_of(row)));
    if (!ids_.empty()) {
      csv_.text(ids_[row]);
    }
    csv_.text(std::to_string(fold + 1));
    for (const Column* target : targets_) {
      write_target(*target, table_.row(row), csv_);
    }
  }

  void write_brief_cells(const RowPredictor::Row& answer) {
    const auto probability_of = [&](const std::string& label) {
      return static_cast<float>(answer.numbers[*classes_.find(label)]);
    };
    csv_.text(answer.label);
    csv_.number(probability_of(answer.label));
    csv_.number(probability_of(table_.classes()[table_.class_in(table_.row(answer.row))]));
  }

  const Table& table_;
  std::vector<const Column*> targets_ = table_.targets();
  std::span<const HeldOut> folds_;
  NameIndex classes_{folds_.front().model.encoder().classes()};
  bool is_brief_ = folds_.front().model.encoder().classes().size() > max_listed_classes;
  std::vector<std::string_view> ids_;
  std::deque<RowPredictor> predictor_;
  CsvWriter csv_;
};

}  // namespace

void save_out_of_fold(const std::filesystem::path& file, const Table& table,
                      std::span<const HeldOut> folds, Sync sync) {
  constexpr std::size_t cells_at_once = 100'000;
  const std::size_t rows_at_once = cells_at_once / (folds.front().model.outputs() + 10) + 1;
  OutOfFoldWriter writer(table, folds);
  AtomicFile out(file);
  out.write(writer.headings());
  for (std::size_t first = 0; first < table.file_rows().train; first += rows_at_once) {
    out.write(writer.lines(first, rows_at_once));
  }
  out.commit(sync);
}

}  // namespace descent
