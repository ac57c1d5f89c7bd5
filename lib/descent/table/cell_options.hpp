#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "descent/core/options.hpp"
#include "descent/io/cells/date.hpp"
#include "descent/io/cells/number.hpp"

namespace descent {

/// `automatic` is for a column whose kind is still to be inferred.
enum class ColumnKind : std::uint8_t { automatic, numeric, categorical, date, text, ignored };
std::vector<std::string> choice_names(ColumnKind);

enum class InvalidCells : std::uint8_t { error, missing };
std::vector<std::string> choice_names(InvalidCells);

/// An entry of `data.columns`. A single word, such as `numeric`, is short for `{type: numeric}`.
struct ColumnOptions {
  ColumnKind type = ColumnKind::automatic;
  std::optional<std::string> format = {};
  std::vector<std::string> missing = {};
  InvalidCells invalid = InvalidCells::error;

  void declare(Options& options);
};

template <>
struct Codec<ColumnOptions> {
  static void read(const Value& value, ColumnOptions& target, const Place& place);
  static Value write(ColumnOptions source);
  static Value schema(ColumnOptions fallback);
};

/// A config gives one order for all columns, as in `day_first`, or one by column, as in
/// `{born: day_first}`.
struct DateOrders {
  DateOrder everywhere = DateOrder::automatic;
  std::map<std::string, DateOrder> columns = {};
};

template <>
struct Codec<DateOrders> {
  static void read(const Value& value, DateOrders& target, const Place& place);
  static Value write(const DateOrders& source);
  static Value schema(const DateOrders& fallback);
};

/// Replacements for cells. A config writes `{old: new}` for every column, and
/// `{column: {old: new}}` for one column.
struct Renames {
  using Pairs = std::map<std::string, std::string>;

  Pairs everywhere = {};
  std::map<std::string, Pairs> columns = {};

  Pairs of(const std::string& column) const;
};

template <>
struct Codec<Renames> {
  static void read(const Value& value, Renames& target, const Place& place);
  static Value write(const Renames& source);
  static Value schema(const Renames& fallback);
};

/// The keys that say what cells mean, in training and in prediction.
struct CellOptions {
  std::map<std::string, ColumnOptions> columns = {};
  std::vector<std::string> missing = {};
  Renames rename = {};
  Decimal decimal = Decimal::automatic;
  DateOrders date_order = {};

  void declare(Options& options);
};

}  // namespace descent
