#include "descent/core/problems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

const Value* child_of(const Value& parent, const std::string& name) {
  if (!parent.is_list()) {
    return parent.find(name);
  }
  for (std::size_t i = 0; i < parent.items().size(); ++i) {
    if (name == std::to_string(i)) {
      return &parent.items()[i];
    }
  }
  return nullptr;
}

}  // namespace

void Problems::add(const Origin& origin, std::string_view key, std::string_view message) {
  std::vector<std::string> parts{origin.describe(), std::string(key), std::string(message)};
  std::erase(parts, "");
  std::string line = join(parts, ": ");
  if (std::ranges::find(lines_, line) == lines_.end()) {
    lines_.push_back(std::move(line));
  }
}

void Problems::throw_if_any() const {
  if (lines_.size() == 1) {
    throw InputError(lines_.front());
  }
  if (!lines_.empty()) {
    throw InputError(fmt::format("{} problems:\n  {}", lines_.size(), join(lines_, "\n  ")));
  }
}

Place::Place(Problems& problems, std::string key) : problems_(&problems), key_(std::move(key)) {}

Place Place::operator/(std::string_view child) const {
  return Place(*problems_, key_.empty() ? std::string(child) : fmt::format("{}.{}", key_, child));
}

void Place::report(const Value& value, std::string_view message) const {
  problems_->add(value.origin(), key_, message);
}

Origin origin_of(const Value& root, std::string_view key) {
  Origin origin = root.origin();
  const Value* value = &root;
  for (const std::string& name : split(key, '.')) {
    value = child_of(*value, name);
    if (value == nullptr) {
      break;
    }
    if (value->origin().source) {
      origin = value->origin();
    }
  }
  return origin;
}

}  // namespace descent
