#include "descent/table/row_labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "descent/table/parsed_chunk.hpp"

namespace descent {

void RowLabels::add(ParsedChunk& chunk, std::optional<std::size_t> id_place) {
  const std::vector<std::uint32_t>& unseen = chunk.source().skipped;
  if (!id_place && unseen.empty() && chunk.dropped() == 0) {
    rows_ += static_cast<std::uint32_t>(chunk.rows());
    return;
  }
  std::size_t counted = 0;
  for (std::size_t row = 0; row <= chunk.rows(); ++row) {
    const bool is_end = row == chunk.rows();
    const std::size_t record = is_end ? row + chunk.dropped() : chunk.record_of(row);
    const std::size_t before =
        record - row + (std::ranges::upper_bound(unseen, record) - unseen.begin());
    skip(before - std::exchange(counted, before));
    rows_ += is_end ? 0 : 1;
    if (id_place && !is_end) {
      const std::string_view id = chunk.source().text(row, *id_place);
      fmt::format_to(std::back_inserter(ids_), "{}:{}", id.size(), id);
    }
  }
}

std::size_t RowLabels::record_of(std::size_t row) const {
  return row + 1 + (std::ranges::upper_bound(skipped_, row) - skipped_.begin());
}

std::vector<std::string_view> RowLabels::ids() const {
  std::vector<std::string_view> ids;
  for (std::string_view rest = ids_; !rest.empty();) {
    std::size_t size = 0;
    std::from_chars(rest.data(), rest.data() + rest.size(), size);
    rest.remove_prefix(rest.find(':') + 1);
    rest.remove_prefix(ids.emplace_back(rest.substr(0, size)).size());
  }
  return ids;
}

Value RowLabels::to_value() const {
  return Value::map({{"skipped", Value::list_of(skipped_)}, {"ids", ids_}});
}

RowLabels RowLabels::from_value(const Value& value) {
  RowLabels labels;
  for (const Value& rows : value.at("skipped").items()) {
    labels.skipped_.push_back(static_cast<std::uint32_t>(rows.integer()));
  }
  labels.ids_ = value.at("ids").text();
  return labels;
}

}  // namespace descent
