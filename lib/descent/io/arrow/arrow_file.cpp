#include "descent/io/arrow/arrow_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <fstream>
#include <utility>

#include "descent/core/text.hpp"
#include "descent/io/arrow/arrow_helper.hpp"

namespace descent {
namespace {

std::int64_t fresh_number() {
  static std::atomic<std::int64_t> last = 0;
  return ++last;
}

template <class Number>
void append_raw(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::uint8_t code = 0;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 1] + 2, code, 16).ptr == &text[i + 1] + 2;
    decoded += is_escape ? static_cast<char>(code) : text[i];
    i += is_escape ? 2 : 0;
  }
  return decoded;
}

/// Adds their fields, and returns their values.
std::vector<std::string> add_partition_keys(const std::filesystem::path& file,
                                            std::vector<ArrowField>& fields) {
  std::vector<std::string> values;
  for (const std::string folder : file.parent_path()) {
    const std::size_t sign = folder.find('=');
    const std::string key = percent_decoded(folder.substr(0, sign));
    if (sign != std::string::npos && sign > 0 &&
        std::ranges::count(fields, key, &ArrowField::name) == 0) {
      fields.push_back({key, "u", "c", false});
      const std::string value = percent_decoded(folder.substr(sign + 1));
      values.push_back(value == "__HIVE_DEFAULT_PARTITION__" ? "" : value);
    }
  }
  return values;
}

/// All that a batch's columns point into.
struct BatchMemory {
  std::string buffers;
  std::vector<std::string> keys;
  std::deque<std::array<std::int32_t, 2>> key_offsets{};
  std::vector<std::int8_t> zeros{};

  ArrowColumn column_from(const Value& described, std::size_t& position) const {
    ArrowColumn column{described.at("offset").integer()};
    for (const Value& size : described.at("sizes").items()) {
      column.buffers.push_back(size.integer() > 0 ? &buffers[position] : nullptr);
      position += size.integer();
    }
    if (const Value& values = described.at("dictionary"); !values.is_null()) {
      column.dictionary = std::make_shared<ArrowColumn>(column_from(values, position));
    }
    return column;
  }

  /// A dictionary of one value.
  ArrowColumn constant_column(const std::string& key) {
    key_offsets.push_back({0, static_cast<std::int32_t>(key.size())});
    return {0,
            {nullptr, zeros.data()},
            std::make_shared<ArrowColumn>(
                ArrowColumn{0, {nullptr, key_offsets.back().data(), key.data()}})};
  }
};

ArrowBatch batch_from(HelperReply reply, const Value& places, std::size_t stored,
                      const std::vector<std::string>& keys) {
  const auto memory = std::make_shared<BatchMemory>(BatchMemory{std::move(reply.payload), keys});
  ArrowBatch batch{static_cast<std::size_t>(reply.header.at("rows").integer()),
                   std::vector<ArrowColumn>(stored), memory};
  std::size_t position = 0;
  for (std::size_t i = 0; i < places.items().size(); ++i) {
    batch.columns[places.items()[i].integer()] =
        memory->column_from(reply.header.at("columns").items().at(i), position);
  }
  memory->zeros.resize(keys.empty() ? 0 : batch.rows);
  for (const std::string& key : memory->keys) {
    batch.columns.push_back(memory->constant_column(key));
  }
  return batch;
}

}  // namespace

std::shared_ptr<const ArrowTable> open_arrow_file(const FileLayout& layout, bool spells_periods) {
  const std::string path = path_for_helper(layout.path);
  const std::string kind = name_of(layout.kind);
  const auto table = std::make_shared<ArrowTable>();
  const HelperReply described = ask_arrow_helper(
      layout.name,
      Value::map({{"call", "describe"}, {"spells_periods", spells_periods}, {"kind", kind}}), path);
  for (const Value& field : described.header.at("fields").items()) {
    table->fields.push_back({field.at("name").text(), field.at("format").text(),
                             field.at("index_format").text(), field.at("is_typed").boolean()});
  }
  mark_pandas_index(described.header.at("pandas").text(), table->fields);
  const std::size_t stored = table->fields.size();
  const std::vector<std::string> keys = add_partition_keys(layout.name, table->fields);
  table->read = [=, name = layout.name](const std::vector<bool>& wanted) {
    Value places = Value::list();
    for (std::size_t place = 0; place < stored; ++place) {
      places.items().insert(places.items().end(), wanted[place] ? 1 : 0, place);
    }
    const Value request = Value::map({{"call", "read"},
                                      {"spells_periods", spells_periods},
                                      {"kind", kind},
                                      {"number", fresh_number()},
                                      {"places", places}});
    return [=]() -> std::optional<ArrowBatch> {
      HelperReply reply = ask_arrow_helper(name, request, path);
      return reply.header.entries().empty()
                 ? std::nullopt
                 : std::optional(batch_from(std::move(reply), places, stored, keys));
    };
  };
  return table;
}

FileKind arrow_kind_of_file(const std::filesystem::path& path) {
  std::string start(8, '\0');
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  }
  return arrow_kind(start);
}

bool ends_like_arrow(const std::filesystem::path& path) {
  std::string end(6, '\0');
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
    std::ifstream(path, std::ios::binary)
        .seekg(-std::ssize(end), std::ios::end)
        .read(end.data(), std::ssize(end));
  }
  return end == "ARROW1" || end.ends_with("PAR1");
}

FileKind arrow_kind_of_name(const std::filesystem::path& path) {
  const std::string extension = lowercase(path.extension().string());
  if (extension == ".parquet" || extension == ".pq") {
    return FileKind::parquet;
  }
  return extension == ".arrow" || extension == ".feather" ? FileKind::arrow : FileKind::automatic;
}

void ArrowBlocks::Cells::add_validity(std::size_t row, bool is_valid) {
  validity.resize(row / 8 + 1);
  validity.back() =
      static_cast<char>(static_cast<unsigned>(validity.back()) | (is_valid ? 1U : 0U) << (row % 8));
}

ArrowBlocks::Cells& ArrowBlocks::next_column() {
  columns_.resize(std::max(columns_.size(), ++place_));
  return columns_[place_ - 1];
}

void ArrowBlocks::text(std::string_view cell) {
  Cells& column = next_column();
  column.add_validity(rows_, cell.data() != nullptr);
  column.values += cell;
  column.offsets.resize(std::max(column.offsets.size(), sizeof(std::int64_t)));
  append_raw(column.offsets, static_cast<std::int64_t>(column.values.size()));
}

void ArrowBlocks::number(double cell) {
  Cells& column = next_column();
  column.add_validity(rows_, true);
  append_raw(column.values, cell);
}

void ArrowBlocks::number(float cell) {
  std::array<char, 32> digits{};
  double wide = cell;
  std::from_chars(digits.data(),
                  std::to_chars(digits.data(), digits.data() + digits.size(), cell).ptr, wide);
  number(wide);
}

void ArrowBlocks::end_row() {
  ++rows_;
  place_ = 0;
}

std::string ArrowBlocks::take() {
  std::string block;
  if (rows_ > 0) {
    append_raw(block, std::uint64_t{std::exchange(rows_, 0)});
  }
  for (const Cells& column : std::exchange(columns_, {})) {
    for (const std::string* buffer : {&column.validity, &column.offsets, &column.values}) {
      if (buffer != &column.offsets || !buffer->empty()) {
        append_raw(block, std::uint64_t{buffer->size()});
        block += *buffer;
      }
    }
  }
  return block;
}

ArrowFileWriter::ArrowFileWriter(const std::filesystem::path& path)
    : name_(path.string()), file_(path), number_(fresh_number()) {}

void ArrowFileWriter::begin(const std::vector<std::string>& names,
                            const std::vector<std::string>& types,
                            const std::filesystem::path& source) {
  const FileKind source_kind = arrow_kind_of_file(source);
  ask_arrow_helper(name_,
                   Value::map({{"call", "create"},
                               {"number", number_},
                               {"kind", name_of(arrow_kind_of_name(name_))},
                               {"names", Value::list_of(names)},
                               {"types", Value::list_of(types)},
                               {"texts", std::ssize(names) - std::ranges::count(types, "double")},
                               {"source_kind", name_of(source_kind)}}),
                   path_for_helper(fmt::format("/dev/fd/{}", file_.descriptor())) + '\0' +
                       (source_kind == FileKind::automatic ? "" : path_for_helper(source)));
}

void ArrowFileWriter::ask(const char* call, std::string_view payload) const {
  ask_arrow_helper(name_, Value::map({{"call", call}, {"number", number_}}), payload);
}

void ArrowFileWriter::write(std::string_view blocks) {
  constexpr std::size_t row_group_bytes = std::size_t{1} << 23U;
  if (held_.append(blocks).size() > row_group_bytes) {
    ask("write", std::exchange(held_, {}));
  }
}

void ArrowFileWriter::commit() {
  ask("write", held_);
  ask("finish", {});
  file_.commit();
}

}  // namespace descent
