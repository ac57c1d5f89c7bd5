#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/core/pipeline.hpp"
#include "descent/data/encoder.hpp"
#include "descent/data/files/read_options.hpp"
#include "descent/data/files/table_source.hpp"
#include "descent/data/sharing.hpp"
#include "descent/data/spelling.hpp"
#include "descent/data/table.hpp"

namespace descent {

struct StreamOptions {
  /// Whether the targets are read too. Rows without one are then dropped and counted.
  bool with_targets = false;
  /// Columns whose text is kept as it is, such as IDs.
  std::vector<std::string> carry = {};
  ReadOptions read = {};
  /// Left at `automatic`, the first rows decide, or else the training file.
  Decimal decimal = Decimal::automatic;
  DateOrders date_order = {};
  /// Besides the model's own.
  std::vector<std::string> missing = {};
  Renames rename = {};
  /// Its threads are the lanes of RowStream::for_chunks.
  Sharing sharing = {};
};

/// Reads a raw table for a trained model: in one pass, a chunk of rows at a time, in constant
/// memory. Columns are matched by name.
///
///     RowStream stream(encoders, {"new.csv"}, {}, log);
///     const Batcher batcher(stream.table(), encoders.front());
///     while (stream.next()) { /* rows 0 to stream.rows() - 1 of the table */ }
///     stream.report(log);
class RowStream {
 public:
  /// The encoders are those of one model; only `log` must outlive the stream.
  RowStream(std::span<const Encoder> encoders, const TableSource& source,
            const StreamOptions& options, Log& log);
  ~RowStream();
  RowStream(const RowStream&) = delete;
  RowStream& operator=(const RowStream&) = delete;

  /// Puts the next chunk into the first lane's table; false at the end.
  bool next();
  /// Reads all chunks, with a thread and a table for each lane, and takes each through the stages.
  void for_chunks(const std::vector<Stage>& stages);

  /// Always the same object with the same columns, so a Batcher bound to it stays valid.
  const Table& table(std::size_t lane = 0) const;
  std::size_t rows(std::size_t lane = 0) const { return table(lane).rows(); }
  /// How many rows the earlier chunks had.
  std::size_t rows_before(std::size_t lane = 0) const;
  /// `item` is a place in StreamOptions::carry.
  std::string_view carried(std::size_t row, std::size_t item, std::size_t lane = 0) const;

  /// How many rows were passed over so far for want of a target.
  std::size_t dropped() const;
  /// Warns of dropped rows, and of each column's unseen categories.
  void report(Log& log) const;

 private:
  class Pass;
  std::unique_ptr<Pass> pass_;
};

/// Column names and the texts of their cells.
using NamedRow = std::map<std::string, std::string>;

/// A table without targets for the encoders of one model. Cells are read as those of a
/// comma-separated file are.
Table table_of_rows(std::span<const Encoder> encoders, const std::vector<NamedRow>& rows);

}  // namespace descent
