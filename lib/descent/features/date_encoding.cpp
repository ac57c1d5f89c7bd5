#include "descent/features/date_encoding.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>

#include "descent/features/moments.hpp"
#include "descent/features/saved_value.hpp"

namespace descent {
namespace {

double day_of_month(double seconds) {
  // The calendar repeats every 400 years.
  constexpr double days_of_400_years = 146'097;
  const double days = std::fmod(std::floor(seconds / seconds_per_day), days_of_400_years);
  if (std::isnan(days)) {
    return days;
  }
  const std::chrono::sys_days day{std::chrono::days(std::lround(days))};
  return static_cast<unsigned>(std::chrono::year_month_day(day).day());
}

}  // namespace

void DateEncoding::encode(double seconds, float* encoded) const {
  const bool missing = std::isnan(seconds);
  const auto put = [&](double number) { *encoded++ = missing ? 0 : static_cast<float>(number); };
  put((seconds - center) / scale);
  for (const double period : periods) {
    const double turns = seconds / period;
    const double angle = 2 * std::numbers::pi * (turns - std::floor(turns));
    put(std::sin(angle));
    put(std::cos(angle));
  }
  if (has_day_of_month) {
    put((day_of_month(seconds) - 16) / 9);
  }
  if (flagged) {
    *encoded = missing ? 1 : 0;
  }
}

DateEncoding DateEncoding::fit(const RowSet& rows, const Column& column,
                               const DataOptions& options) {
  constexpr double mean_year = 365.2425 * seconds_per_day;
  CellMoments moments;
  for (const std::uint32_t row : rows.rows()) {
    moments.add(column.value_in(rows.table().row(row)), rows.weight(row));
  }
  DateEncoding encoding{.name = column.name,
                        .center = moments.mean(),
                        .scale = moments.deviation() > 0 ? moments.deviation() : mean_year,
                        .flagged = moments.count() < rows.size()};
  for (const double period : {mean_year, 7 * seconds_per_day, seconds_per_day}) {
    const auto is_out_of_phase = [&](std::uint32_t row) {
      return std::abs(std::fmod(column.value_in(rows.table().row(row)) - moments.first(), period)) >
             0;
    };
    if (std::ranges::any_of(rows.rows(), is_out_of_phase)) {
      encoding.periods.push_back(period);
    }
  }
  // Within a month or two, the day would only repeat the trend, and then break it. Runs of earlier
  // formats did without it.
  encoding.has_day_of_month =
      options.format == current_format && moments.deviation() > 20 * seconds_per_day &&
      std::ranges::any_of(
          rows.rows(), [&, first = day_of_month(moments.first())](std::uint32_t row) {
            return std::abs(day_of_month(column.value_in(rows.table().row(row))) - first) > 0;
          });
  return encoding;
}

Value DateEncoding::to_value() const {
  return Value::map({{"name", name},
                     {"center", center},
                     {"scale", scale},
                     {"periods", Value::list_of(periods)},
                     {"day_of_month", has_day_of_month},
                     {"flagged", flagged}});
}

DateEncoding DateEncoding::from_value(const Value& value) {
  const Value* has_day = value.find("day_of_month");
  DateEncoding encoding{.name = value.at("name").text(),
                        .center = read_saved_number(value.at("center")),
                        .scale = read_saved_number(value.at("scale")),
                        .periods = read_each(value.at("periods"), read_saved_amount),
                        .has_day_of_month = has_day != nullptr && has_day->boolean(),
                        .flagged = value.at("flagged").boolean()};
  require_saved(encoding.scale > 0 && std::ranges::count(encoding.periods, 0) == 0,
                "a date's scale and periods must be positive");
  return encoding;
}

}  // namespace descent
