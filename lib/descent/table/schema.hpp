#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "descent/io/read_options.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// What a column is used for. A `time` column only orders the rows. If the model also learns from
/// it, its role is `input`.
enum class Role : std::uint8_t { input, target, weight, group, time };
std::vector<std::string> choice_names(Role);

/// Unix seconds from `from` up to `until`.
struct TimeSpan {
  double from = 0;
  double until = 0;
};

/// How a column's dates are read.
struct DateFormat {
  /// The format as parse_date takes it. If it is empty, all the usual spellings are accepted.
  std::string pattern;
  DateOrder order = DateOrder::automatic;
  /// An order that the user gave holds in every file. An inferred order is overruled by a file that
  /// clearly has another one.
  bool order_is_given = false;
  /// Two-digit years lie within 100 years from this one on.
  std::int64_t first_year = 1969;
  /// A date's cell counts days from 1970. If this is set, a second cell adds seconds.
  bool has_time = false;
  /// Whether the column has real dates near 1900, or near 2100. If so, such dates are not taken for
  /// placeholders.
  bool has_early_dates = false;
  bool has_late_dates = false;
  /// Whether the times in training named their time zone. It is empty if only some did, or if there
  /// were no times.
  std::optional<bool> has_zone = {};

  void declare(Options& options);
  /// The ranges of dates that mean "no date", such as 9999-12-31.
  std::vector<TimeSpan> placeholders(InferenceRules rules) const;
};

/// One column of a file. The target of a classification is a categorical column.
struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::automatic;
  Role role = Role::input;

  /// Markers of a missing cell, besides the schema's.
  std::vector<std::string> missing = {};
  InvalidCells invalid = InvalidCells::error;
  /// The unit of the column's numbers, as parse_quantity spells it.
  std::string unit = {};
  /// A number is stored as its difference from this offset, so that a float can tell 1700000001
  /// from 1700000002.
  double offset = 0;
  DateFormat date = {};
  /// The categories of a categorical column, in order of appearance. A cell holds an index into
  /// this list. The index one past the end means an unknown category. In a text column, each
  /// unknown text has an index of its own from there on. The cell of a group column holds a hash
  /// instead.
  std::vector<std::string> categories = {};
  /// Whether `NA` is a category, as it is among `EU` and `US`.
  bool na_is_category = false;
  /// Other usual markers of a missing cell that are categories here, because a typed file stored
  /// them as text.
  std::vector<std::string> literal_markers = {};
  /// Whether training had so few categories that new rows are expected to have only those.
  bool has_few_categories = false;
  /// The patterns of the cells that have no value in a column of numbers or dates, such as `#-#`
  /// for `10 - 20`. See forms.hpp.
  std::vector<std::string> forms = {};
  /// Whether this column alone nearly predicted a target in the training files, which suggests
  /// leakage.
  bool gives_target_away = false;
  /// The range of its cells in the training files, if they are numbers or dates that vary.
  std::optional<double> lowest_cell = {};
  std::optional<double> highest_cell = {};
  /// Whether the column's cell is present in most training rows.
  bool is_mostly_filled = false;
  /// Whether the column's text identifies the row. It is then not an input, but may be a group or a
  /// time column.
  bool is_id = false;
  /// Whether it is a target that is an input too, as in an autoencoder.
  bool is_also_input = false;

  // The members from here on are not saved.
  //
  // The index of the column's cell within a row of a table. An ignored column has no cell.
  /// Where its cell stands in a row of a table. An ignored column has no cell.
  std::size_t slot = 0;
  bool is_unnamed = false;
  bool is_named_like_an_id = false;
  /// How the first training file stored the column.
  CellType stored_as = CellType::untyped;
  /// A description for people: why the column is ignored, or its range or categories, and its
  /// missing cells.
  std::string note = {};

  void declare(Options& options);
  bool is_input() const {
    return (role == Role::input || is_also_input) && kind != ColumnKind::ignored;
  }
  /// Whether a matrix without column names must include this column when it is predicted. Such a
  /// matrix includes the ignored columns too, so that the training matrix can be passed as it is.
  bool is_given_to_predict() const {
    return role == Role::input || role == Role::time || is_also_input;
  }
  /// This includes text columns: they are categorical columns whose unknown categories keep their
  /// text.
  bool has_categories() const {
    return kind == ColumnKind::categorical || kind == ColumnKind::text;
  }
  /// Whether a text that usually marks a missing cell, such as `NA`, is a category in this column.
  bool takes_as_category(std::string_view marker) const {
    return (na_is_category && marker == "NA") || std::ranges::count(literal_markers, marker) > 0;
  }
  std::size_t width() const;
  /// The column's number in a row of a table, or its date in Unix seconds. It is NaN if the cell is
  /// missing.
  double value_in(std::span<const float> cells) const;
};

/// Everything that decides what a cell means. It is inferred once, from the training files, and a
/// model keeps it.
struct Schema {
  /// Every column of the first training file, in its order.
  std::vector<Column> columns;
  /// The names of the target columns, in the order in which the options list them.
  std::vector<std::string> targets = {};
  Task task = Task::automatic;
  InferenceRules rules = InferenceRules::full;

  /// Markers of a missing cell, besides the usual ones.
  std::vector<std::string> missing = {};
  Renames rename = {};
  Decimal decimal = Decimal::automatic;
  /// A decimal mark that the user gave holds in every file. An inferred mark is overruled by a file
  /// that clearly has the other one.
  bool decimal_is_given = false;
  TrainingLayout layout = {};

  // The members from here on are not saved.
  //
  // Whether inference may find text columns.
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
  /// The number of cells in a row. It visits every column, so do not call it in a loop over them.
  std::size_t width() const;
  /// Gives each column its slot in a row. Numeric inputs come first, so that a batch can copy them
  /// in one piece. Targets come last.
  void assign_slots();
  /// Adds the options to the schema. Throws InputError if they name a column that the schema lacks.
  void apply(const CellOptions& options);
  /// Whether both schemas turn the same text into the same cells, apart from their lists of
  /// categories.
  bool converts_like(const Schema& other) const;
  /// What to expect of a file that is read with this schema.
  Expected expected() const;
};

std::vector<std::string> names_of(const std::vector<Column>& columns);

}  // namespace descent
