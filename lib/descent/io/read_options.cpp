#include "descent/io/read_options.hpp"

#include <cctype>

#include "descent/core/text.hpp"
#include "descent/io/text_decoder.hpp"

namespace descent {
namespace {

bool can_separate(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return code > 0 && code < 0x80 && std::isalnum(code) == 0 &&
         std::string_view("\"\r\n").find(letter) == std::string_view::npos;
}

}  // namespace

std::vector<std::string> choice_names(FileKind) {
  return {"auto", "csv", "libsvm", "npy", "idx", "parquet", "arrow", "xlsx", "jsonl", "arff"};
}

std::vector<std::string> choice_names(Escape) { return {"double", "backslash"}; }

void Codec<HeaderRows>::read(const Value& value, HeaderRows& target, const Place& place) {
  constexpr double most = 9;
  if (!value.is_number()) {
    bool has_header = true;
    Codec<bool>::read(value, has_header, place);
    target.count = has_header ? 1 : 0;
  } else if (value.number() >= 0 && value.number() <= most) {
    Codec<std::int64_t>::read(value, target.count, place);
  } else {
    place.report(value, "expected true, false or up to 9 rows, got " + value.describe());
  }
}

Value Codec<HeaderRows>::write(HeaderRows source) {
  return source.count > 1 ? Value(source.count) : Value(source.count == 1);
}

Value Codec<HeaderRows>::schema(HeaderRows) {
  return any_of({Codec<bool>::schema(true),
                 Value::map({{"type", "integer"}, {"minimum", 0}, {"maximum", 9}})});
}

void ReadOptions::declare(Options& options) {
  options.add("format", format, "How the files are stored; `csv` is any text with a separator.");
  options.add("separator", separator, "The field separator: a character, `tab` or `whitespace`.");
  options.add("header", header,
              "Whether the first row names the columns, or how many rows do. Without a header they "
              "are c1, c2, ...");
  options.add("skip_rows", skip_rows, "Lines above the table, such as a title.").at_least(0);
  options.add("encoding", encoding,
              "Any name that iconv knows; `auto` is UTF-8. A byte order mark overrides it.");
  options.add("escape", escape, "How a quote is written within quotes; `auto` is `double`.");
  options.add("sheet", sheet, "The sheet of a workbook; `auto` is the only one that has rows.")
      .sparse();
  options.add("features", features, "The highest feature index of a LIBSVM file.")
      .at_least(1)
      .below(static_cast<double>(file_limits::columns));
  options.check(
      "encoding", [this] { return !encoding.given || is_encoding(*encoding.given); },
      "expected a name that `iconv --list` shows, such as windows-1252, latin1 or utf-8");
  options.check(
      "separator", [this] { return lowercase(separator) == "auto" || given_separator(); },
      "expected `auto`, `tab`, `whitespace` or one punctuation mark in quotes, such as \";\"");
}

std::optional<char> ReadOptions::given_separator() const {
  const std::string word = lowercase(separator);
  if (word == "tab" || word == "\\t") {
    return '\t';
  }
  if (word == "whitespace") {
    return ' ';
  }
  return word.size() == 1 && can_separate(word[0]) ? std::optional(word[0]) : std::nullopt;
}

}  // namespace descent
