#include "descent/data/evidence.hpp"

#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/data/number.hpp"

namespace descent {
namespace {

/// Only columns of numbers have a say: an address or a version number proves nothing.
Evidence pooled_evidence(std::span<const Evidence> columns) {
  Evidence all;
  const auto keep_first = [](std::string& kept, const std::string& example) {
    if (kept.empty()) {
      kept = example;
    }
  };
  for (const Evidence& column : columns) {
    if (column.readable < 9 * column.unreadable) {
      continue;
    }
    keep_first(all.only_first, column.only_first);
    keep_first(all.only_second, column.only_second);
    keep_first(all.open, column.open);
    all.open_has_comma = all.open_has_comma || column.open_has_comma;
  }
  return all;
}

void refuse_mixed_marks(const Evidence& all, const DecimalClues& clues) {
  const Decimal given = clues.given;
  const std::string_view remedy =
      clues.for_model ? "mend it"
                      : "mend it, or list its column in data.categorical or data.ignore";
  if (!all.only_first.empty() && !all.only_second.empty()) {
    throw InputError(
        fmt::format("{} is a number only with a decimal comma, but {} only with a decimal point; a "
                    "file has one mark, so find the odd one and {}",
                    all.only_second, all.only_first, remedy));
  }
  const std::string& contrary = given == Decimal::comma ? all.only_first : all.only_second;
  if (given != Decimal::automatic && !contrary.empty()) {
    throw InputError(fmt::format("{} is no number with a decimal {}; check data.decimal, or {}",
                                 contrary, name_of(given), remedy));
  }
}

/// For a file whose every mark is followed by three digits, and so may part thousands.
Decimal likelier_mark(const Evidence& all, char separator, const Reading& earlier) {
  if (earlier.decimal != Decimal::automatic && earlier.separator == std::string{separator}) {
    return earlier.decimal;
  }
  if (!all.open_has_comma || separator == ',') {
    return Decimal::point;
  }
  if (separator == ';') {
    return Decimal::comma;
  }
  throw InputError(
      fmt::format("{} may have a decimal comma or a comma between thousands, and no other cell "
                  "tells; pass --set data.decimal=comma or point",
                  all.open));
}

}  // namespace

void Evidence::add(const RawRow& row, std::size_t column, std::optional<double> first,
                   std::optional<double> second) {
  ++(first || second ? readable : unreadable);
  if (first == second) {
    return;
  }
  std::string& one_sided = first ? only_first : only_second;
  std::string& example = first && second ? open : one_sided;
  if (example.empty()) {
    example = row.describe(column);
  }
  if (first && second && row.text(column).find(',') != std::string_view::npos) {
    open_has_comma = true;
  }
}

void Evidence::add_number(const RawRow& row, std::size_t column, const Cell& cell, Decimal mark) {
  if (cell.kind == Cell::Kind::missing || cell.kind == Cell::Kind::filler) {
    return;
  }
  const bool is_number = cell.kind == Cell::Kind::number;
  if ((is_number && proves(mark)) || !row.has_mark(column)) {
    ++(is_number ? readable : unreadable);
    return;
  }
  const bool by_comma = mark == Decimal::comma;
  const auto own = is_number ? std::optional(cell.number) : std::nullopt;
  const auto other = parse_number(row.text(column), by_comma ? Decimal::point : Decimal::comma);
  add(row, column, by_comma ? other : own, by_comma ? own : other);
}

void Evidence::add_date(const RawRow& row, std::size_t column, const DateReadings& date) {
  add(row, column, date.day_first, date.month_first);
}

Decimal decide_decimal(std::span<const Evidence> columns, const DecimalClues& clues,
                       const Reading& earlier, Log& log) {
  const Evidence all = pooled_evidence(columns);
  refuse_mixed_marks(all, clues);
  if (clues.given != Decimal::automatic) {
    return clues.given;
  }
  if (!all.only_second.empty()) {
    log.info(fmt::format("{} shows that the file has decimal commas (data.decimal overrides this)",
                         all.only_second));
    return Decimal::comma;
  }
  if (!all.only_first.empty()) {
    return Decimal::point;
  }
  if (all.open.empty()) {
    return Decimal::automatic;
  }
  const Decimal mark = likelier_mark(all, clues.separator, earlier);
  log.warn(fmt::format(
      "{} reads with either decimal mark; taking the {} as the mark (data.decimal overrides this)",
      all.open, name_of(mark)));
  return mark;
}

DateOrder proven_order(const Evidence& evidence) {
  if (!evidence.only_first.empty() && !evidence.only_second.empty()) {
    throw InputError(fmt::format(
        "{} has the day first, but {} the month; write all dates of the column in one order",
        evidence.only_first, evidence.only_second));
  }
  if (!evidence.only_first.empty()) {
    return DateOrder::day_first;
  }
  return evidence.only_second.empty() ? DateOrder::automatic : DateOrder::month_first;
}

std::string first_part(DateOrder order) { return order == DateOrder::day_first ? "day" : "month"; }

}  // namespace descent
