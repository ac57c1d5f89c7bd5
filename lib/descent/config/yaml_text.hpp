#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "descent/core/value.hpp"

namespace descent::detail {

[[noreturn]] void refuse_at(const Origin& origin, std::string_view message);

/// Whether the text holds a character that looks like a space, or like nothing, and is neither.
bool has_false_space(std::string_view text);

inline constexpr std::string_view false_space_message =
    "this line holds a no-break or invisible space, as text from a web page often does; retype "
    "its spaces, or put quotes around a text that needs one";

/// The text as yaml-cpp must get it: no byte order mark, and LF line ends. Refuses what yaml-cpp
/// would misread, such as tabs that indent.
std::string prepare_yaml(std::string_view text, const std::shared_ptr<const Source>& source);

/// A complaint of yaml-cpp's, and how far it had come. Lines count from 1; 0 is none.
struct SyntaxFault {
  std::string message;
  int line = 0;
  int last_good_line = 0;
  int open_bracket_line = 0;
};

/// Throws an InputError with the likeliest cause, at the line that has to change.
[[noreturn]] void refuse_syntax(const SyntaxFault& fault, std::string_view text,
                                const std::shared_ptr<const Source>& source);

}  // namespace descent::detail
