#include "descent/io/sniff/inherited_options.hpp"

#include <algorithm>

#include "descent/formats/checksum.hpp"
#include "descent/io/sniff/sample.hpp"

namespace descent {
namespace {

std::vector<SampleRow> rows_below_skipped(std::string_view start, const ReadOptions& options,
                                          char separator, std::size_t count) {
  return read_sample(start, separator, options.skip_rows.given.value_or(0) + 1, count);
}

/// Lines of data must not be lost, so there has to be the same preamble, or the header below it.
bool has_same_preamble(std::string_view start, const TrainingLayout& training) {
  const auto below = rows_below_skipped(start, training.given, training.separator.front(), 1);
  return checksum_of_skipped(start, training.given) == training.skipped ||
         (training.has_header && !below.empty() && spells_names(below.front(), training.names) &&
          !spells_names(rows_below_skipped(start, {}, training.separator.front(), 1).at(0),
                        training.names));
}

bool has_same_separator(std::string_view start, const ReadOptions& options,
                        const Expected& expected) {
  constexpr std::size_t max_titles = 200;
  const TrainingLayout& training = expected.training;
  const auto fits = [&](const SampleRow& row) {
    const std::size_t width = row.cells.size();
    const bool is_as_wide =
        width == training.names.size() || width == training.names.size() - expected.targets.size();
    return width > 1 && (spells_names(row, training.names) ||
                         (is_as_wide && training.given.given_separator().has_value()));
  };
  return !declared_separator(start) &&
         std::ranges::any_of(
             rows_below_skipped(start, options, training.separator.front(), max_titles), fits);
}

/// A later file with a plain header must not lose its first row to a declared one of two rows.
bool has_same_header(SampleRows top, const TrainingLayout& training) {
  if (top.empty()) {
    return false;
  }
  const bool names_first = spells_names(top.front(), training.names);
  if (training.given.header.given->count < 2) {
    return names_first == training.has_header;
  }
  return top.size() > 1 && top.front().is_wordy() &&
         (!names_first || stands_over_values(top.subspan(1)));
}

}  // namespace

ReadOptions options_for(std::string_view start, ReadOptions options, const Expected& expected) {
  const TrainingLayout& training = expected.training;
  if (training.names.empty()) {
    return options;
  }
  if (!options.escape.given) {
    options.escape = training.given.escape;
  }
  if (!options.skip_rows.given && training.given.skip_rows.given.value_or(0) > 0 &&
      has_same_preamble(start, training)) {
    options.skip_rows = training.given.skip_rows;
  }
  if (!options.given_separator() && has_same_separator(start, options, expected)) {
    options.separator = training.separator;
  }
  if (!options.header.given && training.given.header.given) {
    const char separator = options.given_separator().value_or(training.separator.front());
    if (has_same_header(rows_below_skipped(start, options, separator, 20), training)) {
      options.header = training.given.header;
    }
  }
  return options;
}

std::string checksum_of_skipped(std::string_view start, const ReadOptions& options) {
  const std::int64_t skipped = options.skip_rows.given.value_or(0);
  return checksum_of({start.substr(0, start.size() - from_line(start, skipped + 1).size())});
}

}  // namespace descent
