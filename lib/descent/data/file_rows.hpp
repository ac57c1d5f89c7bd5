#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <vector>

#include "descent/data/column_places.hpp"
#include "descent/data/files/table_file.hpp"
#include "descent/data/raw_row.hpp"
#include "descent/data/sharing.hpp"

namespace descent {

/// The rows of a file, seen through a table's columns. Columns are matched by name, so the file may
/// order them otherwise and have more.
///
/// Rows come in chunks, each of which is fetched, parsed and visited. Parsing is most of the work
/// and depends on no other chunk; all that depends on earlier rows belongs in the visit.
class FileRows {
 public:
  /// Aligned, so that two threads' chunks share no cache line.
  struct alignas(128) Chunk {
    RawRows rows;
    /// For each row, its cells at the carried places.
    std::vector<std::string_view> carried = {};
    // The texts lie in one of these.
    CsvPiece piece = {};
    std::deque<std::string> copies = {};
    // Rows of empty cells that were skipped above its last row, and below.
    std::size_t empty_above = 0;
    std::size_t empty_below = 0;
    /// What ended it early. It is thrown after the rows before it were visited.
    std::exception_ptr failure = nullptr;
  };

  using Visit = std::function<void(const RawRow& row)>;

  /// Throws InputError if the file lacks an input or a target. File and layout must outlive this.
  FileRows(TableFile& file, const TableLayout& layout);

  /// Hands over the chunks one at a time and in order, without the rows that lack a target.
  /// `rows_before` counts those too.
  void for_chunks(const CellParser& parser, Sharing sharing,
                  const std::function<void(RawRows& rows, std::size_t rows_before)>& use);

  /// Has chunks keep the file's cells at these places.
  void carry(std::vector<std::size_t> places) { carried_ = std::move(places); }
  Chunk make_chunk(const CellParser& parser) const;
  /// Refills the chunk from about so many bytes of the file; false at the end.
  bool fetch(Chunk& chunk, std::size_t bytes);
  /// Threads may call it at once, also while others fetch and visit.
  void parse(Chunk& chunk) const;
  /// Visits the rows that have every target of the table. Chunks must come in their order.
  void visit(Chunk& chunk, const CellParser& parser, const Visit& each);

  const ColumnPlaces& places() const { return places_; }
  /// How many rows were passed over so far for want of a target.
  std::size_t dropped() const { return dropped_; }
  /// How many rows of empty cells were skipped above the last row so far.
  std::size_t empty_rows() const { return empty_above_; }

 private:
  struct Link {
    std::size_t column = 0;
    std::size_t place = 0;
  };

  /// For a file that cannot be cut into pieces.
  void copy_rows(Chunk& chunk, std::size_t bytes);
  void split_cells(Chunk& chunk) const;
  template <class TextAt>
  void add_row(Chunk& chunk, const Record& record, const TextAt& text_at) const;

  TableFile* file_;
  const TableLayout* layout_;
  ColumnPlaces places_;
  std::vector<Link> texts_;
  std::vector<Link> numbers_;
  std::vector<std::size_t> targets_;
  std::vector<std::size_t> weights_;
  std::vector<std::size_t> carried_;
  bool ended_ = false;
  std::size_t dropped_ = 0;
  std::size_t empty_above_ = 0;
  std::size_t empty_below_ = 0;
};

}  // namespace descent
