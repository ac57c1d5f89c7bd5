#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/data/converter.hpp"
#include "descent/data/profile.hpp"
#include "descent/data/sources.hpp"

namespace descent {

/// Reads a run's files twice: first to learn what the columns are and how many rows there will be,
/// then for their cells. It holds no more than a few chunks of them, unless it is given a store for
/// a Draft of the first file.
class TableReader {
 public:
  using TakeRows = std::function<void(std::span<const float> cells)>;

  /// The first pass, which may leave the first file's cells in `store`. `log` must outlive this.
  TableReader(const DataOptions& options, const Value& config, Log& log, Sharing sharing,
              CellStore* store = nullptr);

  std::size_t rows() const { return layout_.file_rows.total(); }
  std::size_t width() const { return layout_.width(); }

  /// Makes the second pass, handing over in order the rows that are not in the store.
  TableLayout read(const TakeRows& take) &&;

 private:
  struct File {
    FileFormat format;
    std::size_t rows = 0;
    Decimal decimal = Decimal::automatic;
    /// For each column that holds any dates, what they say of their order.
    std::map<std::size_t, Evidence> dates;
  };

  /// Adds the file, and returns its rows.
  std::size_t survey(FileFormat format, std::vector<ColumnProfile>& profiles, bool needs_rows);
  /// For files after the first. Adds their rows to `rows`, which must not stay 0.
  void survey_later(std::span<const TableSource> sources, std::vector<ColumnProfile>& profiles,
                    std::size_t& rows);
  FileProfile profile(const FileFormat& format, Decimal mark, std::vector<ColumnProfile>& profiles);
  static File file_of(FileFormat format, FileProfile seen, Decimal mark);
  /// From the file's first rows. Empty if they are at fault.
  std::optional<Conversion> guess_conversion(FileFormat format, Decimal mark) const;
  void settle_date_orders();
  void settle_draft();
  FileSpelling spelling_of(const File& file, const TableLayout& layout) const;
  void convert(const File& file, Converter& converter, const TakeRows& take) const;
  void finish_training_files();

  DataOptions options_;
  Log* log_;
  Sharing sharing_;
  CellStore* store_;
  std::unique_ptr<Draft> draft_;
  TableLayout layout_;
  ExpectedColumns expected_;
  std::vector<ColumnProfile> profiles_;
  std::vector<File> files_;
  std::size_t training_files_ = 0;
  /// 1 if the store holds the first file.
  std::size_t stored_files_ = 0;
};

}  // namespace descent
