#include "descent/data/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/data/cache.hpp"
#include "descent/data/table_reader.hpp"

namespace descent {
namespace {

Table load_into_memory(const DataOptions& options, const Value& config, Log& log, Sharing sharing) {
  const auto cells = std::make_shared<CellStore>();
  TableReader reader(options, config, log, sharing, cells.get());
  const auto rows = static_cast<double>(reader.rows());
  const double bytes = rows * static_cast<double>(reader.width() * sizeof(float));
  if (bytes > usable_memory()) {
    throw InputError(fmt::format(
        "a table of {} rows and {} columns ({}) is too large, with {} of memory; set data.cache: "
        "true to train from disk",
        format_count(rows), reader.width(), format_bytes(bytes), format_bytes(usable_memory())));
  }
  cells->set_capacity(reader.rows() * reader.width());
  TableLayout layout = std::move(reader).read([&](std::span<const float> chunk) {
    std::ranges::copy(chunk, cells->extend(chunk.size()).begin());
  });
  return {std::move(layout), {cells, cells->data()}};
}

}  // namespace

Table load_table(const DataOptions& options, const Value& config, Log& log, Sharing sharing) {
  validate(options, "data");
  return options.cache.enabled ? load_through_cache(options, config, log, sharing)
                               : load_into_memory(options, config, log, sharing);
}

}  // namespace descent
