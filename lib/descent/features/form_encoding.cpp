#include "descent/features/form_encoding.hpp"

#include <algorithm>
#include <numeric>

#include "descent/table/forms.hpp"

namespace descent {

void FormEncoding::declare(Options& options) {
  options.add("name", name, "Of the column.");
  options.add("forms", forms, "Those that have an input.");
}

std::vector<FormEncoding> FormEncoding::fit(const RowSet& rows, const DataOptions& options) {
  constexpr std::size_t max_forms = 32;
  const std::int64_t min_rows = options.min_category_rows.given.value_or(min_odd_cells);
  std::vector<FormEncoding> encodings;
  for (const Column& column : rows.table().columns()) {
    if (!column.is_input() || column.forms.empty()) {
      continue;
    }
    // Each is the negated count and the form, so that the most frequent sort first.
    std::vector<std::pair<std::int64_t, std::string>> ranked;
    std::ranges::transform(column.forms, std::back_inserter(ranked), [](const std::string& form) {
      return std::pair(std::int64_t{0}, form);
    });
    for (const std::uint32_t row : rows.rows()) {
      if (const std::optional<std::size_t> form = form_in(rows.table().row(row)[column.slot])) {
        --ranked[*form].first;
      }
    }
    std::erase_if(ranked, [&](const auto& entry) { return -entry.first < min_rows; });
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), max_forms));
    if (!ranked.empty()) {
      std::vector<std::string>& forms = encodings.emplace_back(FormEncoding{column.name, {}}).forms;
      std::ranges::transform(ranked, std::back_inserter(forms),
                             [](const auto& entry) { return entry.second; });
      std::ranges::sort(forms);
    }
  }
  return encodings;
}

}  // namespace descent
