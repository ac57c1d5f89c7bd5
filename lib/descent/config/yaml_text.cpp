#include "descent/config/yaml_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent::detail {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string with_line_feeds(std::string_view text) {
  std::string unified;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!text.substr(i).starts_with("\r\n")) {
      unified += text[i] == '\r' ? '\n' : text[i];
    }
  }
  return unified;
}

void check_line(std::string_view line, bool indents_matter, const Origin& origin) {
  const auto is_control = [](unsigned char code) { return code < ' ' && code != '\t'; };
  if (std::ranges::any_of(line, is_control)) {
    refuse_at(origin, "this line holds a control character; a config is plain UTF-8 text");
  }
  const std::string_view content = trim(line);
  if (content.starts_with("```")) {
    refuse_at(origin, "``` is a Markdown code fence, not YAML; remove this line");
  }
  const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
  if (indents_matter && holds(indent, "\t") && !content.empty() && !content.starts_with('#')) {
    refuse_at(origin, "this line is indented with a tab; YAML indents with spaces only");
  }
}

bool has_odd_quotes(std::string_view line) {
  return std::ranges::count(line, '"') % 2 == 1 || std::ranges::count(line, '\'') % 2 == 1;
}

std::string syntax_remedy(std::string_view message, std::string_view line) {
  if (holds(message, "alias") || holds(message, "anchor")) {
    return "`*` and `&` start an alias and an anchor; quote a text such as \"*.bias\"";
  }
  if (holds(message, "escape") || holds(message, "hex")) {
    return "a backslash is an escape within double quotes; use single quotes";
  }
  if (!holds(line, ": ") && !line.ends_with(':')) {
    return "write `key: value`, with a space after the colon";
  }
  return "check the indentation here and above, and quote a text that holds `: `";
}

}  // namespace

void refuse_at(const Origin& origin, std::string_view message) {
  const std::string where = origin.describe();
  throw InputError(where.empty() ? std::string(message) : fmt::format("{}: {}", where, message));
}

bool has_false_space(std::string_view text) {
  constexpr std::array<std::string_view, 6> spaces{"\u00A0", "\u2007", "\u200B",
                                                   "\u202F", "\u3000", byte_order_mark};
  return std::ranges::any_of(spaces, [text](std::string_view space) { return holds(text, space); });
}

std::string prepare_yaml(std::string_view text, const std::shared_ptr<const Source>& source) {
  constexpr std::size_t max_bytes = 2U << 20U;
  if (text.size() > max_bytes) {
    refuse_at({source}, fmt::format("{} is too large for a config; is this the data file?",
                                    format_bytes(static_cast<double>(text.size()))));
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    refuse_at({source}, "this file is UTF-16; save it as UTF-8");
  }
  if (text.starts_with(byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
  }
  const std::string unified = with_line_feeds(text);
  const bool is_json = trim(unified).starts_with('{');
  int number = 0;
  for (const std::string& line : split(unified, '\n')) {
    check_line(line, !is_json, {source, ++number});
  }
  // yaml-cpp overlooks an unclosed quote if the text ends in a line break, so end in a comment.
  return unified + (unified.ends_with('\n') ? "#" : "\n#");
}

void refuse_syntax(const SyntaxFault& fault, std::string_view text,
                   const std::shared_ptr<const Source>& source) {
  const std::vector<std::string> lines = split(text, '\n');
  // The very last line is the comment that prepare_yaml added.
  const int last = std::clamp(fault.line, 1, static_cast<int>(lines.size()) - 1);
  const bool in_quotes = holds(fault.message, "EOF in scalar");
  for (int number = std::max(fault.last_good_line, 1); number <= last; ++number) {
    const std::string_view line = trim(lines[number - 1]);
    if (has_false_space(line) && !line.starts_with('#')) {
      refuse_at({source, number}, false_space_message);
    }
    if (in_quotes && has_odd_quotes(line) && !line.starts_with('#')) {
      refuse_at({source, number}, "a quote opens here and never closes");
    }
  }
  if (holds(fault.message, "flow not found") && fault.open_bracket_line > 0) {
    refuse_at({source, fault.open_bracket_line},
              "a bracket opens here and does not close; check its commas and its end");
  }
  refuse_at({source, last}, fmt::format("not valid YAML ({}); {}", fault.message,
                                        syntax_remedy(fault.message, trim(lines[last - 1]))));
}

}  // namespace descent::detail
