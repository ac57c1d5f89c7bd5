#include "descent/formats/json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "descent/core/error.hpp"

namespace descent {
namespace {

using Json = nlohmann::ordered_json;

/// Builds a Value from the parser's events. The library's own ordered tree would search a map for
/// each key that is added.
class ValueBuilder final : public Json::json_sax_t {
 public:
  Value result() && { return std::move(open_.front().items().front()); }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override {
    return add(value > INT64_MAX ? Value(static_cast<double>(value)) : Value(value));
  }
  bool number_float(double value, const std::string&) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(Json::binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(Value::map()); }
  bool start_array(std::size_t) override { return open(Value::list()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    Value whole = std::move(open_.back());
    open_.pop_back();
    whole.is_map() ? whole.entries().shrink_to_fit() : whole.items().shrink_to_fit();
    return add(std::move(whole));
  }
  bool key(std::string& name) override {
    open_.back().entries().push_back({std::move(name), {}});
    return true;
  }
  bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
    throw InputError(fmt::format("not valid JSON: {}", error.what()));
  }

 private:
  bool open(Value container) {
    if (constexpr std::size_t deepest = 64; open_.size() > deepest + 1) {
      throw InputError(fmt::format("the JSON is nested deeper than {} levels", deepest));
    }
    open_.push_back(std::move(container));
    return true;
  }

  bool add(Value value) {
    Value& parent = open_.back();
    (parent.is_map() ? parent.entries().back().value : parent.items().emplace_back()) =
        std::move(value);
    return true;
  }

  std::vector<Value> open_{Value::list()};
};

Json as_json(const Value& value) {
  Json json;
  switch (value.kind()) {
    case Value::Kind::null:
      break;
    case Value::Kind::boolean:
      return value.boolean();
    case Value::Kind::integer:
      return value.integer();
    case Value::Kind::real:
      return value.number();
    case Value::Kind::text:
      return value.text();
    case Value::Kind::list:
      json = Json::array();
      for (const Value& item : value.items()) {
        json.push_back(as_json(item));
      }
      break;
    case Value::Kind::map:
      json = Json::object();
      json.get_ref<Json::object_t&>().reserve(value.entries().size());
      for (const auto& [key, item] : value.entries()) {
        // Its `operator[]` would search for the key.
        json.get_ref<Json::object_t&>().emplace_back(key, as_json(item));
      }
      break;
  }
  return json;
}

std::string dump_json(const Value& value, int indent) {
  return as_json(value).dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

Value parse_json(std::string_view text) {
  ValueBuilder builder;
  Json::sax_parse(text, &builder);
  return std::move(builder).result();
}

std::string to_json(const Value& value) { return dump_json(value, -1); }

std::string to_pretty_json(const Value& value) { return dump_json(value, 2) + '\n'; }

}  // namespace descent
