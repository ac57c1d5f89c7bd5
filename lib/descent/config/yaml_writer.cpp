#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "descent/config/yaml.hpp"
#include "descent/config/yaml_scalar.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

bool starts_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         letter == '/';
}

bool continues_word(char letter) {
  return starts_word(letter) || (letter >= '0' && letter <= '9') || letter == '.' || letter == '-';
}

/// Whether every YAML reader, also one of version 1.1, takes it as text without quotes.
bool may_go_unquoted(const std::string& text) {
  constexpr std::array<std::string_view, 7> reserved{"null", "true", "false", "yes",
                                                     "no",   "on",   "off"};
  return !text.empty() && starts_word(text.front()) && std::ranges::all_of(text, continues_word) &&
         std::ranges::find(reserved, lowercase(text)) == reserved.end();
}

std::string yaml_text(const std::string& text) {
  if (may_go_unquoted(text)) {
    return text;
  }
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7F) {
      quoted += fmt::format("\\x{:02x}", code);
    } else {
      quoted += letter == '"' || letter == '\\' ? "\\" : "";
      quoted += letter;
    }
  }
  return quoted + '"';
}

std::string yaml_real(const Value& real) {
  if (std::isnan(real.number())) {
    return ".nan";
  }
  if (std::isinf(real.number())) {
    return real.number() < 0 ? "-.inf" : ".inf";
  }
  // Without a point, readers of YAML 1.1 such as PyYAML take `1e-08` for a text.
  std::string text = real.text();
  if (text.find('.') == std::string::npos) {
    text.insert(std::min(text.find_first_of("eE"), text.size()), ".0");
  }
  return text;
}

/// On one line.
std::string flow_form(const Value& value) {
  std::vector<std::string> parts;
  switch (value.kind()) {
    case Value::Kind::null:
      return "null";
    case Value::Kind::text:
      return yaml_text(value.text());
    case Value::Kind::real:
      return yaml_real(value);
    case Value::Kind::list:
      for (const Value& item : value.items()) {
        parts.push_back(flow_form(item));
      }
      return fmt::format("[{}]", join(parts));
    case Value::Kind::map:
      for (const auto& [key, item] : value.entries()) {
        parts.push_back(fmt::format("{}: {}", yaml_text(key), flow_form(item)));
      }
      return fmt::format("{{{}}}", join(parts));
    default:
      return value.text();
  }
}

bool takes_one_line(const Value& value) {
  constexpr std::size_t widest = 72;
  if (value.is_list()) {
    return std::ranges::none_of(value.items(), &Value::is_map) && flow_form(value).size() <= widest;
  }
  return !value.is_map() || value.entries().empty();
}

/// The first line is not indented, as it continues the caller's.
std::string block_form(const Value& value, const std::string& indent) {
  if (takes_one_line(value)) {
    return flow_form(value);
  }
  const std::string deeper = indent + "  ";
  std::vector<std::string> parts;
  if (value.is_list()) {
    for (const Value& item : value.items()) {
      parts.push_back("- " + block_form(item, deeper));
    }
  } else {
    for (const auto& [key, item] : value.entries()) {
      const std::string gap = takes_one_line(item) ? " " : '\n' + deeper;
      parts.push_back(fmt::format("{}:{}{}", yaml_text(key), gap, block_form(item, deeper)));
    }
  }
  return join(parts, '\n' + indent);
}

}  // namespace

std::string to_yaml(const Value& value) { return block_form(value, "") + '\n'; }

}  // namespace descent
