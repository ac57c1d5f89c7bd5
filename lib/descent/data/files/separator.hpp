#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace descent {

/// The separator that a first line such as `sep=;` declares.
std::optional<char> declared_separator(std::string_view text);

/// Among the separators that give the rows one width, the one that finds a header, and then the
/// most numeric columns. Nothing if the text is one column. `names` are the expected ones, if any.
std::optional<char> guess_separator(std::string_view text, std::size_t first_line,
                                    const std::vector<std::string>& names);

/// For a message.
std::string describe_separator(char separator);

}  // namespace descent
