#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "descent/core/codec.hpp"

namespace descent {

enum class Decimal : std::uint8_t { automatic, point, comma };
std::vector<std::string> choice_names(Decimal);

enum class DateOrder : std::uint8_t { automatic, day_first, month_first };
std::vector<std::string> choice_names(DateOrder);

/// `day_first`, or `{born: day_first}`.
struct DateOrders {
  DateOrder everywhere = DateOrder::automatic;
  std::map<std::string, DateOrder> columns = {};

  DateOrder of(const std::string& column) const;
};

template <>
struct Codec<DateOrders> {
  static void read(const Value& value, DateOrders& target, const Place& place);
  static Value write(const DateOrders& source);
  static Value schema(const DateOrders& fallback);
};

/// `{old: new}` for the cells of every column, and `{column: {old: new}}` for those of one.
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

}  // namespace descent
