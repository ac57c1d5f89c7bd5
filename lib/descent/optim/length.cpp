#include "descent/optim/length.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

/// Empty unless the text is a number of at least 0 and a unit.
std::optional<Length> parse_length(const std::string& text) {
  using Unit = Length::Unit;
  static const std::map<std::string, Unit> units{{"step", Unit::steps},
                                                 {"steps", Unit::steps},
                                                 {"epoch", Unit::epochs},
                                                 {"epochs", Unit::epochs},
                                                 {"%", Unit::percent}};
  double amount = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), amount).ptr;
  const auto unit = units.find(lowercase(trim(end)));
  if (unit == units.end() || std::isnan(amount) || amount < 0 || amount > 1e15 ||
      (unit->second == Unit::steps && amount != std::floor(amount))) {
    return std::nullopt;
  }
  return amount == 0 ? Length() : Length(amount, unit->second);
}

}  // namespace

std::int64_t Length::steps_in(RunLength run) const {
  if (unit == Unit::none || unit == Unit::steps) {
    return std::llround(amount);
  }
  const double steps = unit == Unit::epochs ? static_cast<double>(run.steps_per_epoch)
                                            : static_cast<double>(run.steps) / 100;
  if (steps == 0) {
    throw InputError(fmt::format("a length of {} needs `{}` in the optimizer's settings",
                                 Codec<Length>::write(*this).text(),
                                 unit == Unit::epochs ? "steps_per_epoch" : "total_steps"));
  }
  return amount == 0 ? 0 : std::llround(std::clamp(amount * steps, 1.0, 1e18));
}

void Length::fix(RunLength run) {
  if (unit != Unit::none) {
    *this = {static_cast<double>(steps_in(run)), Unit::steps};
  }
}

std::int64_t Epochs::steps_in(RunLength run) const {
  return (unit == Unit::none ? epochs(amount) : Length(*this)).steps_in(run);
}

void Epochs::fix(RunLength run) {
  const bool counts_epochs = unit == Unit::none || unit == Unit::epochs;
  amount = std::ceil(counts_epochs ? amount
                                   : static_cast<double>(steps_in(run)) /
                                         static_cast<double>(epochs(1).steps_in(run)));
  unit = Unit::none;
}

void Codec<Length>::read(const Value& value, Length& target, const Place& place) {
  if (value.is_number() && value.number() == std::floor(value.number())) {
    std::int64_t count = 1;
    Codec<std::int64_t>::read(value, count, place);
    target = count;
  } else if (const auto length = value.is_text() ? parse_length(value.text()) : std::nullopt) {
    target = *length;
  } else {
    place.report(value,
                 "expected a whole number, or a length such as `500 steps`, `7 epochs` or `5%`; "
                 "got " +
                     value.describe());
  }
}

Value Codec<Length>::write(const Length& source) {
  if (source.unit == Length::Unit::none || source.amount == 0) {
    return std::llround(source.amount);
  }
  if (source.unit == Length::Unit::steps) {
    return fmt::format("{} steps", std::llround(source.amount));
  }
  return fmt::format("{}{}", source.amount, source.unit == Length::Unit::epochs ? " epochs" : "%");
}

Value Codec<Length>::schema(const Length&) {
  return any_of({Codec<std::int64_t>::schema(0),
                 Value::map({{"type", "string"},
                             {"pattern", "^[0-9.][0-9.eE+-]* *([sS]teps?|[eE]pochs?|%)$"}})});
}

}  // namespace descent
