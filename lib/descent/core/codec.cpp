#include "descent/core/codec.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <utility>

#include "descent/core/text.hpp"

namespace descent {
namespace {

std::string number_remedy(const Value& value) {
  if (!value.is_text() || value.text().find_first_of("0123456789") == std::string::npos) {
    return {};
  }
  return "; write one number like 1000, 0.1 or 1e-3, without quotes, commas or units";
}

void read_scalar(const Value& value, bool& target, const Place& place) {
  if (is_word(value, "true") || is_word(value, "yes") || is_word(value, "on")) {
    target = true;
  } else if (is_word(value, "false") || is_word(value, "no") || is_word(value, "off")) {
    target = false;
  } else {
    place.report(value, "expected true or false, got " + value.describe());
  }
}

void read_scalar(const Value& value, std::int64_t& target, const Place& place) {
  constexpr double largest_exact = 0x1p53;
  if (value.kind() == Value::Kind::integer) {
    target = value.integer();
  } else if (!value.is_number() || value.number() != std::floor(value.number())) {
    place.report(value, "expected a whole number, got " + value.describe() + number_remedy(value));
  } else if (std::abs(value.number()) > largest_exact) {
    place.report(value, value.describe() + " is too large");
  } else {
    target = static_cast<std::int64_t>(value.number());
  }
}

void read_scalar(const Value& value, double& target, const Place& place) {
  if (value.is_number() && std::isfinite(value.number())) {
    target = value.number();
  } else {
    place.report(value, "expected a finite number, got " + value.describe() + number_remedy(value));
  }
}

void read_scalar(const Value& value, std::string& target, const Place& place) {
  if (value.is_scalar()) {
    target = value.text();
  } else {
    place.report(value, "expected a text, got " + value.describe());
  }
}

void read_scalar(const Value& value, std::filesystem::path& target, const Place& place) {
  if (!value.is_scalar() || value.text().empty()) {
    place.report(value, "expected a path, got " + value.describe());
    return;
  }
  std::filesystem::path path = value.text();
  const char* home = std::getenv("HOME");
  if (value.text().starts_with("~/") && home != nullptr) {
    path = std::filesystem::path(home) / value.text().substr(2);
  } else if (value.origin().source) {
    path = value.origin().source->folder / path;
  }
  // The folder is resolved on disk, since `link/..` is not `.`; the file keeps the name it was
  // given.
  path = std::filesystem::absolute(path);
  std::error_code error;
  const auto folder = std::filesystem::weakly_canonical(path.parent_path(), error);
  target = error ? path : folder / path.filename();
}

const char* schema_type(bool) { return "boolean"; }
const char* schema_type(std::int64_t) { return "integer"; }
const char* schema_type(double) { return "number"; }
const char* schema_type(const std::filesystem::path&) { return "string"; }
Value schema_type(const std::string&) { return Value::list({"string", "number", "boolean"}); }

}  // namespace

template <class T>
void ScalarCodec<T>::read(const Value& value, T& target, const Place& place) {
  read_scalar(value, target, place);
}

template <class T>
Value ScalarCodec<T>::write(const T& source) {
  return Value(source);
}

template <class T>
Value ScalarCodec<T>::schema(const T& fallback) {
  return Value::map({{"type", schema_type(fallback)}});
}

template struct ScalarCodec<bool>;
template struct ScalarCodec<std::int64_t>;
template struct ScalarCodec<double>;
template struct ScalarCodec<std::string>;
template struct ScalarCodec<std::filesystem::path>;

bool is_word(const Value& value, std::string_view word) {
  return value.is_scalar() && lowercase(value.text()) == word;
}

std::optional<std::size_t> read_choice(const Value& value, const std::vector<std::string>& names,
                                       const Place& place) {
  if (!value.is_scalar()) {
    place.report(value, fmt::format("expected one of {}, got {}", join(names), value.describe()));
    return std::nullopt;
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (is_word(value, lowercase(names[i]))) {
      return i;
    }
  }
  // Of two names, the nearer in spelling may be the opposite in meaning: 'gpu' is close to 'cpu'.
  const std::string advice =
      names.size() == 2 ? "choose from: " + join(names) : suggest(value.text(), names);
  place.report(value, fmt::format("{} is not known; {}", quote(value.text()), advice));
  return std::nullopt;
}

Value any_of(std::vector<Value> schemas) {
  return Value::map({{"anyOf", Value::list(std::move(schemas))}});
}

}  // namespace descent
