#include "descent/table/dialect.hpp"

#include <algorithm>

namespace descent {
namespace {

enum class Side : std::uint8_t { neither, first, second };

/// The side that the votes clearly show, or else `usual`. `all_ambiguous` is `votes.both`, and any
/// ambiguous cells of columns that vote for neither side.
Side choose_side(const Votes& votes, std::size_t all_ambiguous, Side usual, bool is_whole,
                 InferenceRules rules) {
  const std::size_t cells = std::max(votes.first, votes.second);
  if (cells == 0 || (votes.first == votes.second && usual != Side::neither)) {
    return usual;
  }
  // Strays are few, both in number and beside the cells whose meaning they would change.
  constexpr std::size_t min_cells = 3;
  const bool is_clear =
      rules == InferenceRules::basic ||
      (usual == Side::neither
           ? cells >= min_cells || (is_whole && cells >= all_ambiguous)
           : (cells >= min_cells && 4 * cells >= votes.both) || (is_whole && all_ambiguous == 0));
  if (!is_clear) {
    return usual;
  }
  return votes.first >= votes.second ? Side::first : Side::second;
}

/// The votes on the decimal mark of all columns of numbers: an address or a version proves nothing.
struct MarkVotes {
  /// Of the columns that vote for a mark.
  Votes votes;
  std::size_t ambiguous = 0;
  std::size_t ambiguous_commas = 0;
  /// Whether a column has `1.234` beside `987`.
  bool has_unmarked_beside = false;

  void add(const DialectVotes& column) {
    const auto [points, commas, both] = column.marks;
    votes += points + commas > 0 ? column.marks : Votes{};
    ambiguous += both;
    ambiguous_commas += column.ambiguous_commas;
    has_unmarked_beside = has_unmarked_beside || (both > 0 && column.numbers > both);
  }
};

/// The mark that a file has unless its cells show another.
Decimal usual_mark(const MarkVotes& all, const Schema& schema, VotedFile file) {
  const char separator = file.separator;
  const bool guesses = schema.rules == InferenceRules::basic;
  const bool all_points = all.ambiguous > 0 && all.ambiguous_commas == 0;
  const bool all_commas = all.ambiguous > 0 && all.ambiguous_commas == all.ambiguous;
  const bool is_borne_out =
      schema.decimal == Decimal::comma ? all_commas || all.votes.second > 0 : all.votes.first > 0;
  if (schema.decimal != Decimal::automatic &&
      (schema.layout.separator.front() == separator || is_borne_out ||
       (!file.shows_separator && !guesses))) {
    return schema.decimal;
  }
  if (separator == ',' ||
      (all_points && (guesses || (separator != ';' && !all.has_unmarked_beside)))) {
    return Decimal::point;
  }
  const bool is_comma = separator == ';' && all_commas && (guesses || !all.has_unmarked_beside);
  return is_comma ? Decimal::comma : Decimal::automatic;
}

Decimal choose_mark(std::span<const DialectVotes> votes, const Schema& schema, VotedFile file) {
  if (schema.decimal_is_given) {
    return schema.decimal;
  }
  MarkVotes all;
  for (std::size_t index = 0; index < votes.size(); ++index) {
    if (schema.columns[index].kind == ColumnKind::numeric ||
        votes[index].numbers >= 9 * votes[index].others) {
      all.add(votes[index]);
    }
  }
  static_assert(Side{1} == Side::first && Decimal{1} == Decimal::point);
  const auto usual = static_cast<Side>(usual_mark(all, schema, file));
  return static_cast<Decimal>(
      choose_side(all.votes, all.ambiguous, usual, file.is_whole, schema.rules));
}

/// Days take most values up to the end of a month, as years seldom do.
bool starts_with_days(const DialectVotes& votes) {
  constexpr std::size_t min_days = 20;
  constexpr std::size_t shortest_month = 28;
  return votes.first_years.count() >= min_days && (votes.first_years >> shortest_month).any() &&
         votes.last_years.count() < votes.first_years.count();
}

DateOrder choose_order(const DialectVotes& votes, const DateFormat& format, bool is_whole,
                       InferenceRules rules) {
  if (format.order_is_given || format.order == DateOrder::year_first) {
    return format.order;
  }
  const Side usual_place = format.order == DateOrder::automatic ? Side::neither : Side::second;
  const Side year_place =
      choose_side(votes.year_places, votes.year_places.both, usual_place, is_whole, rules);
  if (year_place == Side::first) {
    return DateOrder::year_first;
  }
  if (year_place == Side::neither && votes.year_places.both > 0 && !starts_with_days(votes)) {
    return DateOrder::automatic;
  }
  static_assert(Side{1} == Side::first && DateOrder{1} == DateOrder::day_first);
  return static_cast<DateOrder>(choose_side(votes.orders, votes.orders.both,
                                            static_cast<Side>(format.order), is_whole, rules));
}

}  // namespace

void Votes::add(bool as_first, bool as_second, std::size_t cells) {
  first += as_first && !as_second ? cells : 0;
  second += as_second && !as_first ? cells : 0;
  both += as_first && as_second ? cells : 0;
}

void Votes::operator+=(const Votes& other) {
  first += other.first;
  second += other.second;
  both += other.both;
}

void DialectVotes::add_number(std::string_view text, bool with_point, bool with_comma,
                              std::size_t cells) {
  numbers += cells;
  marks.add(with_point, with_comma, cells);
  ambiguous_commas +=
      with_point && with_comma && text.find(',') != std::string_view::npos ? cells : 0;
}

void DialectVotes::add_decimals(Decimal mark, std::size_t certain, std::size_t ambiguous) {
  marks.add(mark != Decimal::comma, mark == Decimal::comma, certain);
  marks.both += ambiguous;
  ambiguous_commas += mark == Decimal::comma ? ambiguous : 0;
}

void DialectVotes::add_date(const DateReadings& date, std::size_t cells) {
  const std::optional<Date>& year_last = date.day_first ? date.day_first : date.month_first;
  if (date.day_first != date.month_first) {
    orders.add(date.day_first.has_value(), date.month_first.has_value(), cells);
  }
  if (date.is_short) {
    year_places.add(date.year_first.has_value(), year_last.has_value(), cells);
  }
  if (date.year_first && date.year_first->lacks_century) {
    first_years.set(date.year_first->year);
  }
  if (year_last && year_last->lacks_century) {
    last_years.set(year_last->year);
  }
}

void DialectVotes::operator+=(const DialectVotes& other) {
  numbers += other.numbers;
  others += other.others;
  marks += other.marks;
  ambiguous_commas += other.ambiguous_commas;
  orders += other.orders;
  year_places += other.year_places;
  first_years |= other.first_years;
  last_years |= other.last_years;
}

Dialect choose_dialect(std::span<const DialectVotes> votes, const Schema& schema, VotedFile file) {
  Dialect dialect{file.is_delimited ? choose_mark(votes, schema, file) : Decimal::point};
  for (std::size_t index = 0; index < votes.size(); ++index) {
    dialect.date_orders.push_back(
        choose_order(votes[index], schema.columns[index].date, file.is_whole, schema.rules));
  }
  return dialect;
}

}  // namespace descent
