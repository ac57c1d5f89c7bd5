#include "descent/data/files/libsvm.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/files/csv_reader.hpp"
#include "descent/data/files/limits.hpp"
#include "descent/data/files/sample.hpp"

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
      : name_(name), reader_(std::move(text), name, {.separator = ' ', .lenient = true}) {}

  bool next() {
    while (reader_.next(words_)) {
      if (!words_.cells.front().starts_with('#')) {
        parse();
        return true;
      }
    }
    return false;
  }

  std::size_t line() const { return words_.line; }
  /// Empty if the line starts with a feature.
  std::string_view target() const { return target_; }
  /// By rising index.
  const std::vector<LibsvmFeature>& features() const { return features_; }

 private:
  void parse() {
    const bool has_target = words_.cells.front().find(':') == std::string_view::npos;
    target_ = has_target ? words_.cells.front() : "";
    features_.clear();
    for (const std::string_view word : std::span(words_.cells).subspan(has_target ? 1 : 0)) {
      const std::size_t comment = word.find('#');
      if (comment != 0 && !word.starts_with("qid:")) {
        add(word.substr(0, comment));
      }
      if (comment != std::string_view::npos) {
        break;
      }
    }
    std::ranges::sort(features_, {}, &LibsvmFeature::index);
    const auto twin = std::ranges::adjacent_find(features_, {}, &LibsvmFeature::index);
    if (twin != features_.end()) {
      fail(fmt::format("feature {} is given twice; keep one", twin->index));
    }
  }

  void add(std::string_view word) {
    const auto feature = parse_feature(word);
    if (!feature) {
      fail(quote(word) + " is not index:number; mend it, or set data.format if this is not LIBSVM");
    }
    if (feature->index >= file_limits::columns) {
      fail(fmt::format("feature {} is past the limit of {} columns; select or hash the features",
                       feature->index, format_count(file_limits::columns)));
    }
    features_.push_back(*feature);
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw InputError(fmt::format("{}:{}: {}", name_, words_.line, message));
  }

  std::string name_;
  CsvReader reader_;
  Record words_;
  std::string_view target_;
  std::vector<LibsvmFeature> features_;
};

class LibsvmRows final : public RowReader {
 public:
  LibsvmRows(std::unique_ptr<ByteSource> text, const FileLayout& layout, Log* log)
      : lines_(std::move(text), layout.name), layout_(&layout), log_(log) {}

  bool next(Record& record) override {
    if (!lines_.next()) {
      return false;
    }
    record.line = lines_.line();
    record.cells.assign(1, lines_.target());
    record.numbers.assign(layout_->width - 1, 0);
    const std::size_t lowest = layout_->libsvm.has_index_zero ? 0 : 1;
    for (const auto [index, value] : lines_.features()) {
      if (index >= lowest && index <= layout_->libsvm.highest_index) {
        record.numbers[index - lowest] = value;
      } else if (log_ != nullptr) {
        log_->warn(fmt::format("{}:{}: feature {} is not among the known ones; such are left out",
                               layout_->name, record.line, index));
        log_ = nullptr;
      }
    }
    return true;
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
    if (!lines.features().empty()) {
      layout.highest_index = std::max(layout.highest_index, lines.features().back().index);
      layout.has_index_zero = layout.has_index_zero || lines.features().front().index == 0;
    }
  }
  return layout;
}

std::vector<std::string> libsvm_names(const LibsvmLayout& layout) {
  std::vector<std::string> names{"c1"};
  if (layout.has_index_zero) {
    names.emplace_back("c0");
  }
  for (std::size_t index = 1; index <= layout.highest_index; ++index) {
    names.push_back(fmt::format("c{}", index + 1));
  }
  return names;
}

LibsvmLayout libsvm_layout(const std::vector<std::string>& names) {
  const bool has_index_zero = names.size() > 1 && names[1] == "c0";
  return {names.size() - (has_index_zero ? 2 : 1), has_index_zero};
}

std::unique_ptr<RowReader> libsvm_rows(std::unique_ptr<ByteSource> text, const FileLayout& layout,
                                       Log* log) {
  return std::make_unique<LibsvmRows>(std::move(text), layout, log);
}

}  // namespace descent
