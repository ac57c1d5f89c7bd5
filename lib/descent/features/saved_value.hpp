#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "descent/core/error.hpp"
#include "descent/core/value.hpp"

namespace descent {

// For reading and writing the encodings of a model file.

inline void require_saved(bool holds, std::string_view fault) {
  if (!holds) {
    throw InputError(std::string(fault));
  }
}

template <class Item, class... Extras>
Value write_each(const std::vector<Item>& items, Extras&... extras) {
  Value list = Value::list();
  for (const Item& item : items) {
    list.push_back(item.to_value(extras...));
  }
  return list;
}

template <class Read>
auto read_each(const Value& list, const Read& read) {
  std::vector<decltype(read(list))> items;
  for (const Value& item : list.items()) {
    items.push_back(read(item));
  }
  return items;
}

inline std::string read_saved_text(const Value& value) { return value.text(); }

inline double read_saved_number(const Value& value) {
  require_saved(std::abs(value.number()) <= std::numeric_limits<float>::max(),
                value.text() + " is out of range");
  return value.number();
}

inline double read_saved_amount(const Value& value) {
  require_saved(value.number() >= 0 && std::isfinite(value.number()),
                "a weight or period is negative");
  return value.number();
}

}  // namespace descent
