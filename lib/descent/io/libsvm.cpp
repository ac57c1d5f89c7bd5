#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/csv/csv_cutter.hpp"
#include "descent/io/file_layout.hpp"
#include "descent/io/read_options.hpp"
#include "descent/io/sniff/sample.hpp"

namespace descent {
namespace {

struct LibsvmFeature {
  std::size_t index = 0;
  double value = 0;
};

std::optional<LibsvmFeature> parse_feature(std::string_view word) {
  LibsvmFeature feature;
  const char* end = word.data() + word.size();
  const auto [colon, index_error] = std::from_chars(word.data(), end, feature.index);
  if (index_error != std::errc() || end - colon < 2 || *colon != ':') {
    return std::nullopt;
  }
  const char* value = colon + (colon[1] == '+' ? 2 : 1);
  const auto [stop, error] = fast_float::from_chars(value, end, feature.value);
  const bool whole = error == std::errc() && stop == end && !std::isinf(feature.value);
  return whole ? std::optional(feature) : std::nullopt;
}

/// The lines that are no comments, each as its target and its features.
class LibsvmLines {
 public:
  LibsvmLines(std::unique_ptr<ByteSource> text, const std::string& name)
      : name_(name), cutter_(std::move(text), name, dialect) {}

  bool next() {
    do {
      while (!parser_ || !parser_->next()) {
        if (!cutter_.next(piece_, ByteSource::block)) {
          return false;
        }
        parser_.emplace(piece_, name_, dialect);
      }
    } while (parser_->cells().front().starts_with('#'));
    parse(parser_->cells());
    return true;
  }

  std::size_t line() const { return parser_->line(); }

  /// Empty if the line starts with a feature.
  std::string_view target;
  /// By rising index.
  std::vector<LibsvmFeature> features;

 private:
  static constexpr CsvDialect dialect{.separator = ' ', .lenient = true};

  void parse(std::span<const std::string_view> words) {
    const bool has_target = words.front().find(':') == std::string_view::npos;
    target = has_target ? words.front() : "";
    features.clear();
    for (const std::string_view word : words.subspan(has_target ? 1 : 0)) {
      const std::size_t comment = word.find('#');
      if (comment != 0 && !word.starts_with("qid:")) {
        add(word.substr(0, comment));
      }
      if (comment != std::string_view::npos) {
        break;
      }
    }
    std::ranges::sort(features, {}, &LibsvmFeature::index);
    const auto twin = std::ranges::adjacent_find(features, {}, &LibsvmFeature::index);
    if (twin != features.end()) {
      fail(fmt::format("feature {} is given twice; keep one", twin->index));
    }
  }

  void add(std::string_view word) {
    const auto feature = parse_feature(word);
    if (!feature) {
      fail(quote(word) + " is not index:number; fix it, or set data.format if this is not LIBSVM");
    }
    if (feature->index >= file_limits::columns) {
      fail(fmt::format("feature {} is past the limit of {} columns; select or hash the features",
                       feature->index, format_count(file_limits::columns)));
    }
    features.push_back(*feature);
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw InputError(fmt::format("{}:{}: {}", name_, line(), message));
  }

  std::string name_;
  CsvCutter cutter_;
  CsvPiece piece_;
  std::optional<CsvParser> parser_;
};

class LibsvmChunks final : public ChunkSource {
 public:
  LibsvmChunks(std::unique_ptr<ByteSource> text, const FileLayout& layout, Log* log)
      : lines_(std::move(text), layout.name), layout_(&layout), log_(log) {}

  bool fetch(Chunk& chunk, std::size_t bytes) override {
    const auto [lowest, highest] = layout_->libsvm;
    while (chunk.rows() * chunk.width * sizeof(double) < bytes && lines_.next()) {
      const std::string_view target = chunk.copies.emplace_back(lines_.target);
      const std::span<double> numbers = chunk.add_row(lines_.line(), {&target, 1});
      for (const auto [index, value] : lines_.features) {
        if (index >= lowest && index <= highest) {
          numbers[index - lowest] = value;
        } else if (Log* log = std::exchange(log_, nullptr)) {
          log->warn(
              fmt::format("{}:{}: features outside {} to {} are left out; train with a higher "
                          "data.features to use "
                          "them, and count from the same index in all files",
                          layout_->name, lines_.line(), lowest, highest));
        }
      }
    }
    return chunk.rows() > 0;
  }

 private:
  LibsvmLines lines_;
  const FileLayout* layout_;
  Log* log_;
};

}  // namespace

bool looks_like_libsvm(std::string_view start) {
  constexpr std::size_t enough = 20;
  for (const SampleRow& row : read_sample(start, ' ', 1, enough)) {
    if (row.at(0).starts_with('#') ||
        (row.cells.size() == 1 && looks_like_value(row.at(0)) && !parse_feature(row.at(0)))) {
      continue;
    }
    const auto comment = std::ranges::find_if(
        row.cells, [](const std::string& word) { return word.starts_with('#'); });
    const auto is_feature = [](const std::string& word) {
      return word.starts_with("qid:") || parse_feature(word).has_value();
    };
    const bool has_target = looks_like_value(row.at(0)) && row.at(0).find(':') == std::string::npos;
    // A date and a time of day would pass too.
    const bool dated =
        row.at(0).find_first_of("/-", 1) != std::string::npos && row.cells.size() == 2;
    return !dated && std::all_of(row.cells.begin() + (has_target ? 1 : 0), comment, is_feature);
  }
  return false;
}

LibsvmLayout survey_libsvm(std::unique_ptr<ByteSource> text, const std::string& name) {
  LibsvmLayout layout;
  for (LibsvmLines lines(std::move(text), name); lines.next();) {
    if (!lines.features.empty()) {
      layout.lowest_index = std::min(layout.lowest_index, lines.features.front().index);
      layout.highest_index = std::max(layout.highest_index, lines.features.back().index);
    }
  }
  return layout;
}

std::unique_ptr<ChunkSource> libsvm_chunks(std::unique_ptr<ByteSource> text,
                                           const FileLayout& layout, Log* log) {
  return std::make_unique<LibsvmChunks>(std::move(text), layout, log);
}

}  // namespace descent
