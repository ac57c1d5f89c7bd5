#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "descent/core/codec.hpp"

namespace descent {

/// The size of a run, which converts epochs and percentages into steps. A count of 0 means that it
/// is not known.
struct RunLength {
  std::int64_t steps = 0;
  std::int64_t steps_per_epoch = 0;
};

/// A stretch of training. A config spells it `500`, `500 steps`, `7 epochs` or `5%`.
struct Length {
  /// `none` is a bare number, which counts steps.
  enum class Unit : std::uint8_t { none, steps, epochs, percent };

  double amount = 0;
  Unit unit = Unit::none;

  Length(std::int64_t count = 0) : amount(static_cast<double>(count)) {}
  Length(double how_many, Unit of) : amount(how_many), unit(of) {}

  static Length epochs(double count) { return {count, Unit::epochs}; }
  /// A percentage of the whole run.
  static Length percent(double share) { return {share, Unit::percent}; }

  /// Returns the nearest whole number of steps. A length above 0 gives at least 1. Throws
  /// InputError if `run` lacks the count that the unit needs, such as `steps_per_epoch` for epochs.
  std::int64_t steps_in(RunLength run) const;
  /// Converts this length to steps, in place.
  void fix(RunLength run);

  bool operator==(const Length&) const = default;
};

/// A length whose bare number counts epochs.
struct Epochs : Length {
  using Length::Length;
  explicit Epochs(Length length) : Length(length) {}

  std::int64_t steps_in(RunLength run) const;
  /// Converts this length in place to a bare number of epochs, rounded up.
  void fix(RunLength run);
};

template <>
struct Codec<Length> {
  static void read(const Value& value, Length& target, const Place& place);
  static Value write(const Length& source);
  static Value schema(const Length& fallback);
};

template <>
struct Codec<Epochs> : Codec<Length> {};

}  // namespace descent
