#include "descent/io/arrow/arrow_table.hpp"

#include <cstring>
#include <span>

#include "descent/core/error.hpp"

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

/// Metadata starts with its number of pairs, then the first key's length and its bytes.
bool is_marked_untyped(const char* metadata) {
  const auto number = [&](std::size_t index) {
    std::int32_t value = 0;
    std::memcpy(&value, metadata + index * sizeof value, sizeof value);
    return static_cast<std::size_t>(value);
  };
  return metadata != nullptr && number(0) == 1 &&
         std::string_view(metadata + 8, number(1)) == "descent:untyped";
}

ArrowColumn column_of(const ArrowArray& array, std::int64_t parent_offset) {
  return {array.offset + parent_offset,
          std::vector<const void*>(array.buffers, array.buffers + array.n_buffers),
          array.dictionary != nullptr
              ? std::make_shared<ArrowColumn>(column_of(*array.dictionary, 0))
              : nullptr};
}

}  // namespace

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
                             is_coded ? field->format : "", !is_marked_untyped(field->metadata)});
  }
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
