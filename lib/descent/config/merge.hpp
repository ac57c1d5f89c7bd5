#pragma once

#include <string_view>

#include "descent/config/stack.hpp"

namespace descent::detail {

/// Stacks `over` onto `base`. Both are values of the key `section`.
void merge(Value& base, Value over, std::string_view section, const StackRules& rules);

/// Whether the section picks among types, as `optimizer` does.
bool has_types(std::string_view section, const StackRules& rules);

}  // namespace descent::detail
