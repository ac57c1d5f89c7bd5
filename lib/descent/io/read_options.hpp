#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/options.hpp"

namespace descent {

enum class FileKind : std::uint8_t {
  automatic,
  csv,
  libsvm,
  npy,
  idx,
  parquet,
  arrow,
  xlsx,
  jsonl,
  arff
};
std::vector<std::string> choice_names(FileKind);

/// The type that a source declares for a column's cells. A `single` is a real that was stored in 32
/// bits. The text of a `zoned_date` is in UTC.
enum class CellType : std::uint8_t {
  untyped,
  real,
  single,
  integer,
  string,
  category,
  date,
  zoned_date
};

/// How a quote is written within quotes.
enum class Escape : std::uint8_t { doubled, backslash };
std::vector<std::string> choice_names(Escape);

namespace file_limits {
constexpr std::size_t columns = 1'000'000;
/// The most bytes in a row of text, and so in a cell.
constexpr std::size_t row_bytes = std::size_t{1} << 26U;
/// A compressed file may unpack to this many bytes, plus `unpacked_ratio` times what has been read
/// of it.
constexpr std::uint64_t unpacked_allowance = std::uint64_t{1} << 28U;
constexpr std::uint64_t unpacked_ratio = 500;
}  // namespace file_limits

/// How many rows name the columns. A config may write 1 as `true`, and 0 as `false`.
struct HeaderRows {
  std::int64_t count = 1;
};

template <>
struct Codec<HeaderRows> {
  static void read(const Value& value, HeaderRows& target, const Place& place);
  static Value write(HeaderRows source);
  static Value schema(HeaderRows fallback);
};

/// The keys that override what is guessed about a file.
struct ReadOptions {
  FileKind format = FileKind::automatic;
  /// `auto`, `tab`, `whitespace` or one character.
  std::string separator = "auto";
  Guessed<HeaderRows> header = {};
  Guessed<std::int64_t> skip_rows = {};
  Guessed<std::string> encoding = {};
  Guessed<Escape> escape = {};
  /// The sheet to read from a workbook.
  Guessed<std::string> sheet = {};
  /// The highest feature index of a LIBSVM file.
  Guessed<std::int64_t> features = {};

  /// A smoke run sets this to read only the beginning of each file. It is not a config key.
  std::size_t max_rows = SIZE_MAX;
  /// Whether a pandas period is read as text. Runs and models of formats 1 and 2 read it as its
  /// number instead. This is not a config key.
  bool spells_periods = true;

  void declare(Options& options);
  /// The separator, unless it is `auto`. A space stands for runs of spaces and tabs.
  std::optional<char> given_separator() const;
};

/// How the first training file was laid out. A model keeps this to settle what a later file leaves
/// open: whether it has a header, what its columns are called if it has none, and how wide a LIBSVM
/// file is.
struct TrainingLayout {
  /// The names of all columns, in the file's order. It is empty while that file itself is being
  /// read.
  std::vector<std::string> names = {};
  bool has_header = true;
  std::string separator = ",";
  /// The keys that were set in training.
  ReadOptions given = {};
  /// A checksum of the lines that `skip_rows` skipped.
  std::string skipped = {};
  /// As in ReadOptions.
  bool spells_periods = false;

  void declare(Options& options) {
    options.add("has_header", has_header, "Whether the file named its columns.");
    options.add("separator", separator, "Its field separator.");
    options.add("given", given, "The keys that were set.");
    options.add("spells_periods", spells_periods, "Whether a period is read as text.");
    options.add("skipped", skipped, "A checksum of the skipped lines.");
  }
};

/// What is known of a file before it is opened.
struct Expected {
  TrainingLayout training = {};
  /// The target columns. A later file may lack all of them, but not just some. In the first file,
  /// finding these names shows that there is a header.
  std::vector<std::string> targets = {};
  /// Known categories and markers of missing cells. They are read as data even if they look like
  /// units, or like the label of a row of totals.
  std::vector<std::string> known_words = {};
  /// Whether every record below the header is kept as a row, even one of units, totals or blanks.
  bool keeps_all_records = false;
};

}  // namespace descent
