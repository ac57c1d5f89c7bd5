#include "descent/settings/portfolio.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/config/yaml.hpp"
#include "descent/core/text.hpp"
#include "descent/io/cells/number.hpp"

namespace descent {
namespace {

const Value& portfolio() {
  static const Value list = [] {
    Problems problems;
    Value parsed = parse_yaml(portfolio_text, std::make_shared<Source>(), problems);
    problems.throw_if_any();
    return parsed;
  }();
  return list;
}

Value multiple_of(const Value& size, double factor) {
  const double product = factor * size.number();
  return size.kind() == Value::Kind::integer ? Value(std::llround(std::max(product, 1.0)))
                                             : Value(with_two_digits(product));
}

/// Like the rest of a preset, the result names no file and no line.
Value with_sizes(Value settings, const NamedSizes& sizes) {
  if (settings.is_map()) {
    for (Value::Entry& entry : settings.entries()) {
      entry.value = with_sizes(entry.value, sizes);
    }
  } else if (settings.is_list()) {
    for (Value& item : settings.items()) {
      item = with_sizes(item, sizes);
    }
  } else if (settings.is_text()) {
    if (const std::vector<std::string> words = split(settings.text(), ' '); words.size() == 2) {
      return multiple_of(sizes.at(words[1]), parse_number(words[0]).value_or(NAN));
    }
  }
  return settings.from({});
}

}  // namespace

std::vector<Value> portfolio_head(double budget, const NamedSizes& sizes) {
  std::vector<Value> members;
  for (const Value& entry : portfolio().items()) {
    budget -= entry.at("cost").number();
    if (budget < 0 && !members.empty()) {
      break;
    }
    members.push_back(with_sizes(entry.at("settings"), sizes));
  }
  return members;
}

double with_two_digits(double number) { return *parse_number(fmt::format("{:.2g}", number)); }

}  // namespace descent
