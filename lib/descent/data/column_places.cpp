#include "descent/data/column_places.hpp"

#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

void report_absent(const std::vector<std::string>& absent, const std::vector<std::string>& spare,
                   const std::string& origin) {
  constexpr std::size_t most_shown = 10;
  Problems problems;
  for (std::size_t item = 0; item < absent.size() && item < most_shown; ++item) {
    problems.add(
        {}, origin,
        fmt::format("the column {} of the training file is missing; {}", quote(absent[item]),
                    spare.empty() ? "add it" : suggest(absent[item], spare)));
  }
  if (absent.size() > most_shown) {
    problems.add({}, origin, fmt::format("{} more are missing", absent.size() - most_shown));
  }
  problems.throw_if_any();
}

}  // namespace

ColumnPlaces match_columns(const TableLayout& layout, const std::vector<std::string>& names,
                           const std::string& origin) {
  const NameIndex offered(names);
  const NameIndex trained(layout.reading.names);
  ColumnPlaces places;
  std::vector<std::string> absent;
  for (const Column& column : layout.columns) {
    auto place = column.kind == ColumnKind::ignored ? std::nullopt : offered.find(column.name);
    // Where training had both `a` and `A`, neither stands in for the other.
    if (place && names[*place] != column.name && trained.has_exactly(names[*place])) {
      place.reset();
    }
    const bool is_needed = column.role == Role::input || column.role == Role::target;
    if (!place && is_needed && column.kind != ColumnKind::ignored) {
      absent.push_back(column.name);
    }
    places.push_back(place);
  }
  if (!absent.empty()) {
    std::vector<std::string> spare = names;
    std::erase_if(spare, [&](const std::string& name) { return trained.find(name).has_value(); });
    report_absent(absent, spare, origin);
  }
  return places;
}

}  // namespace descent
