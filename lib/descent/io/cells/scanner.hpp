#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

namespace descent {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

struct Digits {
  int value = 0;
  int count = 0;

  explicit operator bool() const { return count > 0; }
};

/// Takes the parts of a date, a time or a unit off the front of a text, which it borrows.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  bool take(std::string_view word) {
    const bool found = rest_.starts_with(word);
    rest_.remove_prefix(found ? word.size() : 0);
    return found;
  }

  bool take_blank() { return take(" ") || take("\u00A0") || take("\u202F") || take("\u2009"); }

  std::string_view take_any(std::string_view letters) {
    return take_front(rest_.find_first_not_of(letters));
  }

  std::string_view letters() {
    return take_front(std::ranges::find_if_not(rest_, is_letter) - rest_.begin());
  }

  Digits digits(int max_count) {
    Digits taken;
    for (; taken.count < max_count && !done() && is_digit(rest_.front()); ++taken.count) {
      taken.value = 10 * taken.value + (take_front(1).front() - '0');
    }
    return taken;
  }

  /// A point or comma and the digits after it.
  std::optional<double> fraction() {
    if (rest_.size() < 2 || !is_digit(rest_[1]) || !(take(".") || take(","))) {
      return std::nullopt;
    }
    return decimals();
  }

  /// Digits that follow a decimal mark.
  double decimals() {
    double value = 0;
    double unit = 1;
    for (const char digit : take_any("0123456789")) {
      unit /= 10;
      value += unit * (digit - '0');
    }
    return value;
  }

  /// Takes any `am` or `pm`, and returns the hour on a 24-hour clock. Returns nothing for an
  /// impossible hour such as `13 pm`.
  std::optional<int> twelve_hour(int hour) {
    take_blank();
    const bool afternoon = take("pm") || take("p.m.");
    if (!afternoon && !take("am") && !take("a.m.")) {
      return hour;
    }
    return hour <= 12 ? std::optional(hour % 12 + (afternoon ? 12 : 0)) : std::nullopt;
  }

 private:
  std::string_view take_front(std::size_t count) {
    const std::string_view front = rest_.substr(0, count);
    rest_.remove_prefix(front.size());
    return front;
  }

  std::string_view rest_;
};

}  // namespace descent
