#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "descent/io/read_options.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// `time` is a column that only orders the rows; one that is also learnt from is an input.
enum class Role : std::uint8_t { input, target, weight, group, time };
std::vector<std::string> choice_names(Role);

/// Unix seconds from `from` up to `until`.
struct TimeSpan {
  double from = 0;
  double until = 0;
};

/// How a column's dates are read.
struct DateFormat {
  /// As parse_date takes it; empty for all the usual spellings.
  std::string pattern;
  DateOrder order = DateOrder::automatic;
  /// A given order holds in every file; an inferred one yields to clear evidence.
  bool order_is_given = false;
  /// Two-digit years lie within 100 years from this one on.
  std::int64_t first_year = 1969;
  /// A date's cell counts days from 1970. If this is set, a second cell adds seconds.
  bool has_time = false;
  /// Whether its dates come near 1900, or near 2100, so that those are no placeholders.
  bool has_early_dates = false;
  bool has_late_dates = false;
  /// Whether the training times named their zone. Empty if only some did, or there were none.
  std::optional<bool> has_zone = {};

  void declare(Options& options);
  /// The dates that stand for none, such as 9999-12-31.
  std::vector<TimeSpan> placeholders(InferenceRules rules) const;
};

/// One column of a file. A target of classes is categorical.
struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::automatic;
  Role role = Role::input;

  /// Markers of a missing cell, besides the schema's.
  std::vector<std::string> missing = {};
  InvalidCells invalid = InvalidCells::error;
  /// Of its numbers, as parse_quantity spells it.
  std::string unit = {};
  /// A number is its cell plus this, so that a float can tell 1700000001 from 1700000002.
  double offset = 0;
  DateFormat date = {};
  /// What the cells of a categorical column index, in order of appearance. One past the last is an
  /// unknown category; in a text column, each unknown one has its own place from there on. A
  /// group's cell is a hash instead.
  std::vector<std::string> categories = {};
  /// Whether `NA` is a category, as it is among `EU` and `US`.
  bool na_is_category = false;
  /// Other usual markers that are categories, because a typed file had them as text.
  std::vector<std::string> literal_markers = {};
  /// Whether training had so few categories that new rows must have those too.
  bool has_few_categories = false;
  /// The forms of its odd cells, if it holds numbers or dates; see forms.hpp.
  std::vector<std::string> forms = {};
  /// Whether it alone nearly gave a target in the training files.
  bool gives_target_away = false;
  /// The range of its cells in the training files, if they are numbers or dates that vary.
  std::optional<double> lowest_cell = {};
  std::optional<double> highest_cell = {};
  /// Whether most training rows have a cell.
  bool is_mostly_filled = false;
  /// Whether its text names the row. It is then no input, but may be a group or a time.
  bool is_id = false;
  /// Whether it is a target that is an input too, as in an autoencoder.
  bool is_also_input = false;

  // These are not saved.
  /// Where its cell stands in a row of a table. An ignored column has no cell.
  std::size_t slot = 0;
  bool is_unnamed = false;
  bool is_named_like_an_id = false;
  /// In the first training file.
  CellType stored_as = CellType::untyped;
  /// For people: why it is ignored, or its range or categories, and its missing cells.
  std::string note = {};

  void declare(Options& options);
  bool is_input() const {
    return (role == Role::input || is_also_input) && kind != ColumnKind::ignored;
  }
  /// Whether a matrix without names has it. That has the ignored columns too, so that it can be
  /// the matrix that the model was trained on.
  bool is_given_to_predict() const {
    return role == Role::input || role == Role::time || is_also_input;
  }
  /// A text column is a categorical one whose unknown categories keep their text.
  bool has_categories() const {
    return kind == ColumnKind::categorical || kind == ColumnKind::text;
  }
  /// For a text that is usually a missing cell.
  bool takes_as_category(std::string_view marker) const {
    return (na_is_category && marker == "NA") || std::ranges::count(literal_markers, marker) > 0;
  }
  std::size_t width() const;
  /// Its number in a row of a table, or its date in Unix seconds. NaN if it is missing.
  double value_in(std::span<const float> cells) const;
};

/// All that the meaning of a cell depends on. It is inferred once, from the training files, and a
/// model keeps it.
struct Schema {
  /// Every column of the first training file, in its order.
  std::vector<Column> columns;
  /// In the order in which the options name them.
  std::vector<std::string> targets = {};
  Task task = Task::automatic;
  InferenceRules rules = InferenceRules::full;

  /// Markers of a missing cell, besides the usual ones.
  std::vector<std::string> missing = {};
  Renames rename = {};
  Decimal decimal = Decimal::automatic;
  /// A given mark holds in every file; an inferred one yields to clear evidence.
  bool decimal_is_given = false;
  TrainingLayout layout = {};

  // These are not saved.
  /// Whether inference may find text columns.
  bool detects_text = false;
  /// Whether a row of weight 0 is passed over, like one without a target.
  bool drops_weightless_rows = false;
  /// A resumed run reads its table by the rules of the format version that it began with.
  int format = current_format;

  Value to_value() const;
  /// Throws InputError for what `to_value` could not have written.
  static Schema from_value(const Value& value);

  /// Whether each class has a target column, which holds its probability.
  bool has_class_columns() const { return task == Task::classification && targets.size() > 1; }
  /// The column of `data.id`, or null.
  const Column* id() const;
  /// The cells in a row. It visits every column, so call it outside a loop over them.
  std::size_t width() const;
  /// Numeric inputs come first, so that a batch takes them in one run, and targets last.
  void assign_slots();
  /// Adds what the options say. Throws InputError if they name a column that it lacks.
  void apply(const CellOptions& options);
  /// Whether both turn the same text into the same cells, their categories aside.
  bool converts_like(const Schema& other) const;
  /// What to expect of a file that is read with it.
  Expected expected() const;
};

std::vector<std::string> names_of(const std::vector<Column>& columns);

}  // namespace descent
