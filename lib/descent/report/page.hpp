#pragma once

#include <optional>

#include "descent/report/chart.hpp"
#include "descent/report/text_table.hpp"

namespace descent {

/// A self-contained HTML page, built from top to bottom. All that it is given is shown as text.
class Page {
 public:
  struct Figure {
    std::string label;
    std::string value;
    std::string note{};
  };

  Page(std::string title, const std::string& subtitle);

  /// Headline numbers.
  void add_figures(const std::vector<Figure>& figures);
  /// A sentence that stands out.
  void add_finding(const std::string& sentence);
  void add_section(const std::string& heading, const std::string& caption = {});
  /// Side by side where there is room. Those without a point are left out.
  void add_charts(const std::vector<Chart>& charts);
  /// The reader can sort it by any column. The numbers of one column may be drawn as bars.
  void add_table(const TextTable& table, std::optional<std::size_t> bar_column = std::nullopt);
  /// Counts, each shaded by its share of its row.
  void add_matrix(const TextTable& table);
  void add_code(const std::string& text);

  std::string html() const;

 private:
  std::string title_;
  std::string body_;
};

/// A setting for a cell: a text as it is, a dash for null, the rest on one line.
std::string format_setting(const Value& value);

}  // namespace descent
