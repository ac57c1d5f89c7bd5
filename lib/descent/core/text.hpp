#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace descent {

/// Lowers ASCII letters only, so the locale changes nothing.
std::string lowercase(std::string_view text);

/// Without ASCII white space at either end.
std::string_view trim(std::string_view text);

std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// With control characters escaped, so that no text from a file can steer a terminal.
std::string printable(std::string_view text);

/// Printable and in single quotes, for a message. A long text is cut.
std::string quote(std::string_view text);

/// The remedy for a name that is not among `known`: the nearest names, or else a list of them.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

/// Shell-style matching with `*`, `?` and `[...]`.
bool glob_matches(const std::string& pattern, const std::string& text);

/// The shortest text that reads back as the same number.
std::string format_number(double number);

/// "1,234,567".
std::string format_count(double count);

/// "1.5 GiB".
std::string format_bytes(double bytes);

}  // namespace descent
