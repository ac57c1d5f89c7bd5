#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "descent/io/cells/number.hpp"

namespace descent {

/// A number and its unit. Equal units are spelt alike: `USD` is `$`, and `LBS` is `lb`.
struct Quantity {
  double value = 0;
  /// Empty for a bare number.
  std::string unit;
};

/// Units that stand for a notation.
namespace units {
/// The value is divided by 100 already.
inline constexpr std::string_view percent = "%";
/// `5K` or `1.2 million`, multiplied out.
inline constexpr std::string_view magnitude = "K/M/B";
/// Clock times and durations, in seconds. `14:30` counts as hours and minutes in both of the
/// two-part notations; the second is for those that no clock shows, such as `45:10` and `1:02.5`.
inline constexpr std::string_view duration = "h:mm:ss";
inline constexpr std::string_view hours_minutes = "h:mm";
inline constexpr std::string_view minutes_seconds = "m:ss";
inline constexpr std::string_view twelve_hour = "h:mm am/pm";
}  // namespace units

/// Reads what parse_number does, and `26.4 kg`, `$56.7M`, `2:30 PM`, `1h 30m` and `PT90S`.
std::optional<Quantity> parse_quantity(std::string_view text, Decimal mark);

/// Whether it is such as `2A` or `4G`, which may be a code as well as an amount.
bool is_short_code(std::string_view text);

/// The number without its unit: -999 for `-999%` and `-999 kg`. Times and short codes have none.
std::optional<double> written_number(std::string_view text, Decimal mark);

inline bool is_time_notation(std::string_view unit) {
  return unit.find(':') != std::string_view::npos;
}

/// Whether the unit is a currency, percent or magnitude, which bare numbers go along with.
bool is_sign(std::string_view unit);

/// 60 for `min`; nothing unless it is a unit of time of fixed length.
std::optional<double> seconds_in(std::string_view unit);

/// The value for a column whose numbers are in `unit`; nothing if the quantity has another. A bare
/// number is in any unit. A column of `minutes_seconds` reads all two-part times so.
std::optional<double> value_in_unit(const Quantity& quantity, std::string_view unit);

}  // namespace descent
