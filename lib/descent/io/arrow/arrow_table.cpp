#include "descent/io/arrow/arrow_table.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/formats/json.hpp"

// Arrow's specification fixes these layouts and names.
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

namespace descent {
namespace {

/// Null at the end of the stream.
template <class Struct>
std::shared_ptr<Struct> take_from(ArrowArrayStream& stream,
                                  int (*get)(ArrowArrayStream*, Struct*)) {
  std::shared_ptr<Struct> taken(new Struct{}, [](Struct* own) {
    const std::unique_ptr<Struct> memory(own);
    if (own->release != nullptr) {
      own->release(own);
    }
  });
  if (get(&stream, taken.get()) != 0) {
    const char* cause = stream.get_last_error(&stream);
    throw InputError(std::string("the table cannot be read: ") + (cause != nullptr ? cause : ""));
  }
  return taken->release != nullptr ? taken : nullptr;
}

/// Metadata has its number of pairs, and then each key and each value after its length.
std::optional<std::string_view> metadata_value(const char* metadata, std::string_view key) {
  const auto take_number = [&] {
    std::int32_t value = 0;
    std::memcpy(&value, std::exchange(metadata, metadata + sizeof value), sizeof value);
    return static_cast<std::size_t>(value);
  };
  const auto take_text = [&] {
    const std::size_t length = take_number();
    return std::string_view(std::exchange(metadata, metadata + length), length);
  };
  for (std::size_t pairs = metadata != nullptr ? take_number() : 0; pairs > 0; --pairs) {
    const bool is_key = take_text() == key;
    if (const std::string_view value = take_text(); is_key) {
      return value;
    }
  }
  return std::nullopt;
}

ArrowColumn column_of(const ArrowArray& array, std::int64_t parent_offset) {
  return {array.offset + parent_offset,
          std::vector<const void*>(array.buffers, array.buffers + array.n_buffers),
          array.dictionary != nullptr
              ? std::make_shared<ArrowColumn>(column_of(*array.dictionary, 0))
              : nullptr};
}

}  // namespace

void mark_pandas_index(std::string_view pandas, std::vector<ArrowField>& fields) {
  std::vector<Value> names;
  try {
    names = parse_json(pandas.empty() ? R"({"index_columns": []})" : pandas)
                .at("index_columns")
                .items();
  } catch (const InputError&) {
    // Another program's note under that key does not keep the table from being read.
    names.clear();
  }
  for (ArrowField& field : fields) {
    field.is_index = field.name.starts_with("__index_level_") ||
                     std::ranges::count(names, Value(field.name)) > 0;
  }
}

std::shared_ptr<const ArrowTable> import_arrow_stream(ArrowArrayStream& stream) {
  const auto schema = take_from(stream, stream.get_schema);
  if (!schema || std::string_view(schema->format) != "+s") {
    throw InputError("expected a table of named columns, not a single array");
  }
  auto table = std::make_shared<ArrowTable>();
  for (const ArrowSchema* field : std::span(schema->children, schema->n_children)) {
    const bool is_coded = field->dictionary != nullptr;
    table->fields.push_back({field->name != nullptr ? field->name : "",
                             is_coded ? field->dictionary->format : field->format,
                             is_coded ? field->format : "",
                             !metadata_value(field->metadata, "descent:untyped")});
  }
  mark_pandas_index(metadata_value(schema->metadata, "pandas").value_or(""), table->fields);
  const auto batches = std::make_shared<std::vector<ArrowBatch>>();
  while (const auto array = take_from(stream, stream.get_next)) {
    ArrowBatch& batch =
        batches->emplace_back(ArrowBatch{static_cast<std::size_t>(array->length), {}, array});
    for (const ArrowArray* child : std::span(array->children, array->n_children)) {
      batch.columns.push_back(column_of(*child, array->offset));
    }
  }
  table->read = [batches](const std::vector<bool>&) {
    return [batches, next = std::size_t{0}]() mutable {
      return next < batches->size() ? std::optional((*batches)[next++]) : std::nullopt;
    };
  };
  return table;
}

}  // namespace descent
