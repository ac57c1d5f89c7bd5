#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/table/drift.hpp"
#include "descent/table/file_chunks.hpp"
#include "descent/table/table.hpp"

namespace descent {

/// Reads raw tables with a model's schema: in one pass, a chunk of rows at a time, in constant
/// memory.
class RowStream {
 public:
  /// A thread's chunk. Aligned, so that two share no cache line.
  struct alignas(128) Lane {
    /// The same object with the same columns, so a Batcher bound to it stays valid; with
    /// StreamOptions::may_lack_targets, only from the first chunk on.
    Table table;
    DriftCounts drift;
    std::shared_ptr<std::vector<float>> cells = std::make_shared<std::vector<float>>();
    UnknownCells unknown = {};
    /// For each row, its cells of StreamOptions::carry. The view of a null points nowhere.
    std::vector<std::string_view> carried = {};
    /// How many rows the earlier chunks had.
    std::size_t rows_before = 0;
    /// Whether `read` would throw for drift if this chunk were the last.
    bool drifts = false;
  };

  /// `log` must outlive the stream.
  RowStream(const Schema& schema, StreamOptions options, Log& log);

  /// Puts each chunk into its lane, and takes it through the stages. At the end it warns of dropped
  /// rows and unknown categories, and throws InputError if an input seems broken.
  void read(const std::vector<TableSource>& sources, const std::vector<Stage>& stages);
  /// StreamOptions::carry, after the schema's ID if the first file has that. Known once a chunk is.
  const std::vector<std::string>& carried_names() const { return options_.carry; }
  const Lane& lane(std::size_t index) const { return lanes_[index]; }

 private:
  void use_schema(Schema schema);
  void adapt_to_first(const TableFile& file);
  void read_file(TableFile& file, const std::vector<Stage>& later);
  void report() const;

  StreamOptions options_;
  Log* log_;
  std::unique_ptr<const Converter> converter_;
  std::optional<DriftCounts> drift_;
  std::deque<Lane> lanes_;
  UnknownCells unknown_;
  std::size_t rows_ = 0;
  std::size_t dropped_ = 0;
  bool has_read_ = false;
};

/// Reads rows from a program with a model's schema, as those of a file are read.
class RowReader {
 public:
  explicit RowReader(const Schema& schema);

  /// Puts them in the table's place. It warns of unknown categories, and of values far outside the
  /// training range.
  void read(const std::vector<NamedRow>& rows, Log& log);
  /// Always the same object, without targets.
  const Table& table() const { return table_; }

 private:
  Converter converter_;
  Table table_;
  DriftCounts drift_{converter_.schema()};
  std::shared_ptr<std::vector<float>> cells_ = std::make_shared<std::vector<float>>();
};

}  // namespace descent
