#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/file_layout.hpp"
#include "descent/io/line_chunks.hpp"
#include "descent/io/table_source.hpp"

namespace descent {
namespace {

/// Turns the events of nlohmann's SAX parser into named cells. A nested object's keys are joined
/// with a dot, and an array's items with a comma.
class JsonRecord final : public nlohmann::json_sax<nlohmann::json> {
 public:
  using Use = std::function<void(const std::string& name, std::string&& cell)>;

  explicit JsonRecord(Use use) : use_(std::move(use)) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) override { return add(std::to_string(value)); }
  bool number_float(double, const std::string& text) override { return add(text); }
  bool string(std::string& text) override { return add(text); }
  bool binary(binary_t&) override { return false; }

  bool start_object(std::size_t) override {
    constexpr std::size_t max_depth = 100;
    starts_.push_back(starts_.empty() ? 0 : name_.size());
    return starts_.size() < max_depth ? true
                                      : throw InputError("its objects are nested too deeply");
  }
  bool key(std::string& key) override {
    if (arrays_ == 0) {
      name_.resize(starts_.back());
      name_.append(starts_.size() > 1 ? "." : "").append(key);
    }
    return true;
  }
  bool end_object() override {
    starts_.pop_back();
    return true;
  }
  bool start_array(std::size_t) override {
    ++arrays_;
    return true;
  }
  bool end_array() override { return --arrays_ > 0 || add(std::exchange(items_, {})); }

  bool parse_error(std::size_t position, const std::string&,
                   const nlohmann::json::exception&) override {
    throw InputError(fmt::format(
        "this line is not valid JSON at about byte {}; each line must hold one whole object",
        position));
  }

  void parse(std::string_view line) {
    if (!line.starts_with('{')) {
      throw InputError("this line is no JSON object; each line must hold one");
    }
    const bool has_python_numbers = line.find("NaN") != std::string_view::npos ||
                                    line.find("Infinity") != std::string_view::npos;
    nlohmann::json::sax_parse(has_python_numbers ? as_strict_json(line) : line, this);
  }

 private:
  bool add(std::string cell) {
    if (arrays_ == 0) {
      use_(name_, std::move(cell));
    } else {
      items_.append(items_.empty() ? "" : ", ").append(cell);
    }
    return true;
  }

  /// Python writes NaN and Infinity, which JSON lacks.
  std::string_view as_strict_json(std::string_view line) {
    using Pair = std::pair<std::string_view, std::string_view>;
    constexpr std::array<Pair, 3> words{
        {{"NaN", "null"}, {"Infinity", R"("inf")"}, {"-Infinity", R"("-inf")"}}};
    copy_.clear();
    for (bool is_quoted = false; !line.empty();) {
      const auto* word = std::ranges::find_if(
          words, [&](const Pair& pair) { return !is_quoted && line.starts_with(pair.first); });
      const std::string_view taken =
          word != words.end() ? word->first : line.substr(0, line.front() == '\\' ? 2 : 1);
      is_quoted = is_quoted != (taken == "\"");
      copy_ += word != words.end() ? word->second : taken;
      line.remove_prefix(taken.size());
    }
    return copy_;
  }

  Use use_;
  std::string name_;
  /// For each open object, the length of its own name.
  std::vector<std::size_t> starts_;
  std::size_t arrays_ = 0;
  std::string items_;
  std::string copy_;
};

class JsonLinesChunks final : public LineChunks {
 public:
  JsonLinesChunks(std::unique_ptr<ByteSource> text, const FileLayout& layout)
      : LineChunks(std::move(text), layout.name, layout.width), width_(layout.width) {
    for (const std::string& name : layout.headings) {
      places_.emplace(name, places_.size());
    }
  }

  void split(Chunk& chunk) const override {
    std::vector<std::string_view> cells;
    JsonRecord record([&](const std::string& name, std::string&& cell) {
      const auto place = places_.find(name);
      if (place == places_.end()) {
        throw InputError("the file changed while it was read; run again once it is complete");
      }
      cells[place->second] = chunk.copies.emplace_back(std::move(cell));
    });
    for_lines(chunk, [&](std::string_view line, std::size_t number) {
      cells.assign(width_, {});
      record.parse(line);
      chunk.add_row(number, cells);
    });
  }

 private:
  std::size_t width_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace

bool looks_like_json_lines(std::string_view start) {
  const std::string_view line = trim(trim(start).substr(0, trim(start).find('\n')));
  return line.starts_with('{') && line.ends_with('}') && trim(line.substr(1)).starts_with('"');
}

void sniff_json_lines(std::unique_ptr<ByteSource> text, FileLayout& layout) {
  std::unordered_map<std::string, std::size_t> places;
  JsonRecord record([&](const std::string& name, std::string&&) {
    if (places.try_emplace(name, places.size()).second) {
      layout.headings.push_back(name);
    }
    if (places.size() > file_limits::columns) {
      throw InputError(fmt::format("a table may have at most {} columns", file_limits::columns));
    }
  });
  LineChunks lines(std::move(text), layout.name);
  for (Chunk chunk; lines.fetch(chunk, ByteSource::block);) {
    lines.for_lines(chunk, [&](std::string_view line, std::size_t) { record.parse(line); });
  }
  layout.width = places.size();
  if (layout.width == 0) {
    throw EmptyFileError(layout.name + ": the file is empty; it needs an object on each line");
  }
}

std::unique_ptr<ChunkSource> json_lines_chunks(std::unique_ptr<ByteSource> text,
                                               const FileLayout& layout) {
  return std::make_unique<JsonLinesChunks>(std::move(text), layout);
}

}  // namespace descent
