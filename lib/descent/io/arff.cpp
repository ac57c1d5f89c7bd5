#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/cells/markers.hpp"
#include "descent/io/cells/number.hpp"
#include "descent/io/file_layout.hpp"
#include "descent/io/line_chunks.hpp"

// Weka's Attribute-Relation File Format.
namespace descent {
namespace {

/// Takes the values of a line one by one.
class ArffLine {
 public:
  explicit ArffLine(std::string_view text) : rest_(text) {}

  /// A comment ends the line too.
  bool done() const { return rest_.empty() || rest_.front() == '%'; }

  bool take(char letter) {
    const bool is_next = rest_.starts_with(letter);
    rest_ = trim(rest_.substr(is_next ? 1 : 0));
    return is_next;
  }

  /// A value in quotes, or else one up to any of the letters in `ends`. A bare `?` is empty.
  std::string value(std::string_view ends) {
    if (rest_.starts_with('\'') || rest_.starts_with('"')) {
      return quoted_value();
    }
    // A percent sign starts a comment after a space, but not in `10%`.
    std::string_view text = rest_.substr(0, rest_.find_first_of(ends));
    text = text.substr(0, text.find(" %"));
    rest_ = trim(rest_.substr(text.size()));
    return std::string(trim(text) == "?" ? "" : trim(text));
  }

 private:
  std::string quoted_value() {
    std::string text;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      if (rest_[at] == rest_.front()) {
        rest_ = trim(rest_.substr(at + 1));
        return text;
      }
      const bool is_escape = rest_[at] == '\\' && at + 1 < rest_.size();
      const char letter = rest_[is_escape ? ++at : at];
      const std::size_t control =
          is_escape ? std::string_view("nrt").find(letter) : std::string_view::npos;
      text += control == std::string_view::npos ? letter : "\n\r\t"[control];
    }
    throw InputError("a quote is not closed; close it, or write it as \\' within quotes");
  }

  std::string_view rest_;
};

void add_attribute(ArffLine line, FileLayout& layout) {
  layout.headings.push_back(line.value(" \t{"));
  if (line.take('{')) {
    layout.types.push_back(CellType::category);
    std::set<std::string>& values = layout.arff.nominals[layout.types.size() - 1];
    values.insert(layout.arff.defaults.emplace_back(line.value(",}")));
    while (line.take(',')) {
      values.insert(line.value(",}"));
    }
    return;
  }
  const std::string type = lowercase(line.value(" \t%[("));
  const bool is_number = type == "numeric" || type == "real" || type == "integer";
  if (!is_number && type != "string" && type != "date") {
    throw InputError(
        fmt::format("the attribute {} has the type {}; expected numeric, string, date, or a list "
                    "such as {{a, b}}",
                    quote(layout.headings.back()), quote(type)));
  }
  layout.types.push_back(is_number          ? CellType::real
                         : type == "string" ? CellType::string
                                            : CellType::untyped);
  layout.arff.defaults.emplace_back(is_number ? "0" : "");
}

class ArffChunks final : public LineChunks {
 public:
  ArffChunks(std::unique_ptr<ByteSource> text, const FileLayout& layout)
      : LineChunks(std::move(text), layout.name, layout.width, layout.arff.first_line),
        layout_(&layout) {}

  void split(Chunk& chunk) const override {
    std::vector<std::string> cells;
    for_lines(chunk, [&](std::string_view text, std::size_t number) {
      if (ArffLine line(text); !line.done()) {
        line.take('{')
            ? read_sparse(line, cells)
            : read_dense(line, text.find_first_of(",\t") != std::string_view::npos, cells);
        if (!line.done()) {
          throw InputError(
              "the row goes on after its last value; put quotes around a value that holds a comma, "
              "and give a row's weight as an attribute");
        }
        add_row(cells, number, chunk);
      }
    });
  }

 private:
  /// Without commas, spaces separate the values.
  void read_dense(ArffLine& line, bool has_commas, std::vector<std::string>& cells) const {
    cells.clear();
    while (cells.size() < layout_->width) {
      if (!cells.empty() && (line.done() || (line.take(',') && line.done()))) {
        throw InputError(
            fmt::format("the row ends after {} of its {} values; write ? for a missing one",
                        cells.size(), layout_->width));
      }
      cells.push_back(line.value(
          has_commas && layout_->types[cells.size()] != CellType::real ? ",\t" : ", \t"));
    }
    line.take(',');
  }

  /// `{1 X, 3 "class A"}`.
  void read_sparse(ArffLine& line, std::vector<std::string>& cells) const {
    for (cells = layout_->arff.defaults; !line.take('}'); line.take(',')) {
      const std::string index = line.value(" \t,}");
      std::size_t place = SIZE_MAX;
      const char* end = index.data() + index.size();
      if (std::from_chars(index.data(), end, place).ptr != end || place >= cells.size()) {
        throw InputError(
            fmt::format("{} is no index from 0 to {}, as a sparse row needs before each value",
                        quote(index), cells.size() - 1));
      }
      cells[place] = line.value(",}");
    }
  }

  void add_row(std::vector<std::string>& cells, std::size_t line, Chunk& chunk) const {
    for (const auto& [place, values] : layout_->arff.nominals) {
      if (!cells[place].empty() && !values.contains(cells[place])) {
        throw InputError(
            fmt::format("column {} ({}): {} is not among the values that the attribute lists; fix "
                        "it, or add it there",
                        place + 1, quote(layout_->headings[place]), quote(cells[place])));
      }
    }
    std::vector<double> numbers(cells.size(), NAN);
    std::vector<std::string_view> texts(cells.size());
    for (std::size_t place = 0; place < cells.size(); ++place) {
      if (!chunk.stores_numbers(place)) {
        texts[place] = chunk.copies.emplace_back(std::move(cells[place]));
      } else if (const std::optional<double> number = parse_number(cells[place])) {
        numbers[place] = *number;
      } else if (!is_usual_marker(cells[place])) {
        throw InputError(fmt::format(
            "column {} ({}): {} is not a number, as the attribute's type says; fix it, or write ?",
            place + 1, quote(layout_->headings[place]), quote(cells[place])));
      }
    }
    std::ranges::copy(numbers, chunk.add_row(line).begin());
    std::ranges::copy(texts, &chunk.texts[(chunk.rows() - 1) * chunk.width]);
  }

  const FileLayout* layout_;
};

}  // namespace

bool looks_like_arff(std::string_view start) {
  // It may open with any number of comments.
  std::string_view below = trim(start);
  while (below.starts_with('%')) {
    below = trim(below.substr(std::min(below.find_first_of("\r\n"), below.size())));
  }
  return lowercase(below.substr(0, std::size("@relation"))).starts_with("@relation");
}

void sniff_arff(std::unique_ptr<ByteSource> text, FileLayout& layout) {
  LineChunks lines(std::move(text), layout.name);
  std::optional<std::size_t> data_line;
  for (Chunk chunk; !data_line && lines.fetch(chunk, ByteSource::block);) {
    lines.for_lines(chunk, [&](std::string_view own, std::size_t number) {
      ArffLine line(own);
      const std::string keyword = data_line || line.done() ? "" : lowercase(line.value(" \t%"));
      data_line = keyword == "@data" ? number : data_line;
      if (keyword == "@attribute") {
        add_attribute(line, layout);
      }
    });
  }
  layout.width = layout.headings.size();
  if (!data_line || layout.width == 0 || layout.width > file_limits::columns) {
    throw InputError(
        fmt::format("{}: an ARFF file needs 1 to {} lines of @attribute, and then @data",
                    layout.name, file_limits::columns));
  }
  layout.arff.first_line = *data_line + 1;
}

std::unique_ptr<ChunkSource> arff_chunks(std::unique_ptr<ByteSource> text,
                                         const FileLayout& layout) {
  return std::make_unique<ArffChunks>(std::move(text), layout);
}

}  // namespace descent
