#include "descent/core/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {

std::string Origin::describe() const {
  if (!source || source->name.empty()) {
    return {};
  }
  return line > 0 ? fmt::format("{}:{}", source->name, line) : source->name;
}

Value::Value() = default;
Value::Value(bool boolean)
    : kind_(Kind::boolean), integer_(boolean ? 1 : 0), text_(boolean ? "true" : "false") {}
Value::Value(std::int64_t integer)
    : kind_(Kind::integer), integer_(integer), text_(std::to_string(integer)) {}
Value::Value(double real) : kind_(Kind::real), real_(real), text_(format_number(real)) {}
Value::Value(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
Value::Value(const char* text) : Value(std::string(text)) {}

Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

Value Value::list() { return list(std::vector<Value>()); }

Value Value::list(std::vector<Value> items) {
  Value value;
  value.kind_ = Kind::list;
  value.items_ = std::move(items);
  return value;
}

Value Value::map() { return map({}); }

Value Value::map(std::initializer_list<Entry> entries) {
  Value value;
  value.kind_ = Kind::map;
  value.entries_ = entries;
  return value;
}

void Value::expect(bool holds, std::string_view expected) const {
  if (!holds) {
    throw InputError(fmt::format("expected {}, got {}", expected, describe()));
  }
}

bool Value::boolean() const {
  expect(kind_ == Kind::boolean, "true or false");
  return integer_ != 0;
}

std::int64_t Value::integer() const {
  expect(kind_ == Kind::integer, "a whole number");
  return integer_;
}

double Value::number() const {
  expect(is_number(), "a number");
  return kind_ == Kind::integer ? static_cast<double>(integer_) : real_;
}

const std::string& Value::text() const {
  expect(is_scalar(), "a text");
  return text_;
}

Value& Value::spelt(std::string spelling) {
  text_ = std::move(spelling);
  return *this;
}

const std::vector<Value>& Value::items() const {
  expect(is_list(), "a list");
  return items_;
}

std::vector<Value>& Value::items() {
  expect(is_list(), "a list");
  return items_;
}

void Value::push_back(Value item) { items().push_back(std::move(item)); }

const std::vector<Value::Entry>& Value::entries() const {
  expect(is_map(), "a map");
  return entries_;
}

std::vector<Value::Entry>& Value::entries() {
  expect(is_map(), "a map");
  return entries_;
}

const Value* Value::find(std::string_view key) const {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  return entry == entries_.end() ? nullptr : &entry->value;
}

Value* Value::find(std::string_view key) {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  return entry == entries_.end() ? nullptr : &entry->value;
}

const Value& Value::at(std::string_view key) const {
  const Value* value = find(key);
  if (value == nullptr) {
    throw InputError(fmt::format("the key {} is missing", quote(key)));
  }
  return *value;
}

Value& Value::set(std::string_view key, Value value) {
  if (Value* present = find(key)) {
    *present = std::move(value);
    return *present;
  }
  entries().push_back({std::string(key), std::move(value)});
  return entries_.back().value;
}

void Value::erase(std::string_view key) {
  std::erase_if(entries(), [key](const Entry& entry) { return entry.key == key; });
}

Value& Value::from(Origin origin) {
  origin_ = std::move(origin);
  return *this;
}

std::string Value::describe() const {
  switch (kind_) {
    case Kind::null:
      return "nothing";
    case Kind::text:
      return "the text " + quote(text_);
    case Kind::list:
      return "a list";
    case Kind::map:
      return "a map";
    default:
      return text_;
  }
}

bool Value::operator==(const Value& other) const {
  if (kind_ != other.kind_) {
    return is_number() && other.is_number() && number() == other.number();
  }
  const auto is_in_other = [&other](const Entry& entry) {
    const Value* counterpart = other.find(entry.key);
    return counterpart != nullptr && *counterpart == entry.value;
  };
  switch (kind_) {
    case Kind::real:
      return real_ == other.real_;
    case Kind::text:
      return text_ == other.text_;
    case Kind::list:
      return items_ == other.items_;
    case Kind::map:
      return entries_.size() == other.entries_.size() && std::ranges::all_of(entries_, is_in_other);
    default:
      return integer_ == other.integer_;
  }
}

}  // namespace descent
