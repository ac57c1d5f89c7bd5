#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "descent/core/codec.hpp"

namespace descent {

/// What lengths are measured against. A count of 0 is not known.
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
  /// Of the whole run.
  static Length percent(double share) { return {share, Unit::percent}; }

  /// The nearest whole number, but at least 1 of a length above 0. Throws InputError if the run
  /// does not tell what the unit is.
  std::int64_t steps_in(RunLength run) const;
  /// Makes it a number of steps.
  void fix(RunLength run);

  bool operator==(const Length&) const = default;
};

/// A length whose bare number counts epochs.
struct Epochs : Length {
  using Length::Length;
  explicit Epochs(Length length) : Length(length) {}

  std::int64_t steps_in(RunLength run) const;
  /// Makes it a bare number, rounded up.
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
