#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// https://arrow.apache.org/docs/format/CStreamInterface.html
struct ArrowArrayStream;

// Tables in Apache Arrow's columnar layout, as its C data interface describes them.
namespace descent {

struct ArrowField {
  std::string name;
  /// Such as `g` for doubles. Of a dictionary, that of its values.
  std::string format;
  /// Empty unless it is a dictionary.
  std::string index_format{};
  /// False for text whose kind is to be inferred: a folder's name, or a field of a stream whose
  /// only metadata is the key `descent:untyped`.
  bool is_typed = true;
  /// Whether it is the index of the pandas frame that the table was made from.
  bool is_index = false;
};

/// `pandas` is the JSON that a schema's metadata has under that key. It may be empty.
void mark_pandas_index(std::string_view pandas, std::vector<ArrowField>& fields);

struct ArrowColumn {
  std::int64_t offset = 0;
  /// The first is the bitmap of valid cells, or null.
  std::vector<const void*> buffers{};
  std::shared_ptr<const ArrowColumn> dictionary{};
};

struct ArrowBatch {
  std::size_t rows = 0;
  /// One for each field.
  std::vector<ArrowColumn> columns{};
  /// Keeps the buffers.
  std::shared_ptr<const void> owner{};
};

/// Can be read any number of times.
struct ArrowTable {
  /// Gives the next batch, or nothing at the end.
  using Reader = std::function<std::optional<ArrowBatch>()>;

  std::vector<ArrowField> fields;
  /// Starts a pass. Columns that are not wanted may be empty.
  std::function<Reader(const std::vector<bool>& wanted)> read;
};

/// Takes all batches of the stream, without copying them. The caller still releases the stream.
std::shared_ptr<const ArrowTable> import_arrow_stream(ArrowArrayStream& stream);

}  // namespace descent
