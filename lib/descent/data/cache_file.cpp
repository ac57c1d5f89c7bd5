#include "descent/data/cache_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <system_error>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"

namespace descent {
namespace {

struct CacheFooter {
  std::uint64_t cells_size = 0;
  std::uint64_t cells_hash = 0;
  std::uint64_t description_size = 0;
  std::uint64_t description_hash = 0;
};

class RunningHash {
 public:
  RunningHash() { XXH3_64bits_reset(&state_); }
  void add(std::string_view bytes) { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
  std::uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
};

struct MappedFile {
  std::shared_ptr<char> data;
  std::size_t size = 0;
};

MappedFile map_whole_file(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const off_t end = descriptor < 0 ? 0 : lseek(descriptor, 0, SEEK_END);
  const auto size = static_cast<std::size_t>(std::max<off_t>(end, 0));
  void* data = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
  const int failure = errno;
  close(descriptor);
  if (size < sizeof(CacheFooter)) {
    throw InputError("it is cut short or cannot be read");
  }
  if (data == MAP_FAILED) {
    throw SystemError(
        fmt::format("cannot map {}: {}", path.string(), std::generic_category().message(failure)));
  }
  return {{static_cast<char*>(data), [size](char* start) { munmap(start, size); }}, size};
}

/// Lets go of each block once it is hashed, so that the check needs no memory to speak of.
std::uint64_t hash_of_mapped(char* data, std::size_t size) {
  constexpr std::size_t block = std::size_t{1} << 22U;
  RunningHash hash;
  for (std::size_t first = 0; first < size; first += block) {
    const std::size_t count = std::min(block, size - first);
    hash.add({data + first, count});
    madvise(data + first, count, MADV_DONTNEED);
  }
  return hash.value();
}

Value describe_layout(const TableLayout& layout) {
  Value columns = Value::list();
  for (const Column& column : layout.columns) {
    columns.push_back(Value::map({{"name", column.name},
                                  {"kind", name_of(column.kind)},
                                  {"role", name_of(column.role)},
                                  {"note", column.note},
                                  {"slot", column.slot},
                                  {"offset", column.offset},
                                  {"categories", Value::list_of(column.categories)},
                                  {"has_time", column.has_time}}));
  }
  return Value::map({{"columns", std::move(columns)},
                     {"train", layout.file_rows.train},
                     {"validation", layout.file_rows.validation},
                     {"test", layout.file_rows.test},
                     {"task", name_of(layout.task)},
                     {"reading", to_value(layout.reading)}});
}

TableLayout described_layout(const Value& value) {
  const auto count = [](const Value& map, std::string_view key) {
    return static_cast<std::size_t>(map.at(key).integer());
  };
  TableLayout layout{
      .columns = {},
      .file_rows = {count(value, "train"), count(value, "validation"), count(value, "test")},
      .task = from_value<Task>(value.at("task")),
      .reading = from_value<Reading>(value.at("reading"))};
  for (const Value& column : value.at("columns").items()) {
    layout.columns.push_back(
        {.name = column.at("name").text(),
         .kind = from_value<ColumnKind>(column.at("kind")),
         .role = from_value<Role>(column.at("role")),
         .note = column.at("note").text(),
         .slot = count(column, "slot"),
         .offset = column.at("offset").number(),
         .categories = from_value<std::vector<std::string>>(column.at("categories")),
         .has_time = column.at("has_time").boolean()});
  }
  return layout;
}

}  // namespace

void write_cache_file(const std::filesystem::path& path, const std::string& stamp,
                      TableReader reader, const MemoryLog& log) {
  AtomicFile file(path);
  CacheFooter footer;
  RunningHash hash;
  const TableLayout layout = std::move(reader).read([&](std::span<const float> cells) {
    const std::string_view bytes(reinterpret_cast<const char*>(cells.data()), cells.size_bytes());
    file.write(bytes);
    hash.add(bytes);
    footer.cells_size += bytes.size();
  });
  Value lines = Value::list();
  for (const MemoryLog::Line& line : log.lines()) {
    lines.push_back(Value::map({{"warning", line.warning}, {"message", line.message}}));
  }
  const std::string description =
      to_json(Value::map({{"stamp", stamp}, {"layout", describe_layout(layout)}, {"log", lines}}));
  footer.cells_hash = hash.value();
  footer.description_size = description.size();
  footer.description_hash = hash_of_text(description);
  file.write(description);
  file.write({reinterpret_cast<const char*>(&footer), sizeof footer});
  // The hashes catch what a power cut leaves, so there is no need to wait for the disk.
  file.commit(Sync::no);
}

std::optional<CachedTable> map_cache_file(const std::filesystem::path& path,
                                          const std::string& stamp) {
  if (std::error_code absent; !std::filesystem::exists(path, absent)) {
    return std::nullopt;
  }
  const MappedFile file = map_whole_file(path);
  const std::size_t body = file.size - sizeof(CacheFooter);
  CacheFooter footer;
  std::memcpy(&footer, file.data.get() + body, sizeof footer);
  if (footer.cells_size > body || footer.description_size != body - footer.cells_size) {
    throw InputError("its size is wrong");
  }
  const std::string_view text(file.data.get() + footer.cells_size, footer.description_size);
  if (hash_of_text(text) != footer.description_hash) {
    throw InputError("its description has changed");
  }
  const Value description = parse_json(text);
  if (description.at("stamp").text() != stamp) {
    return std::nullopt;
  }
  TableLayout layout = described_layout(description.at("layout"));
  if (footer.cells_size != layout.file_rows.total() * layout.width() * sizeof(float) ||
      hash_of_mapped(file.data.get(), footer.cells_size) != footer.cells_hash) {
    throw InputError("its cells have changed");
  }
  const auto* cells = reinterpret_cast<const float*>(file.data.get());
  CachedTable cached{Table(std::move(layout), {file.data, cells}, footer.cells_hash), {}};
  for (const Value& line : description.at("log").items()) {
    cached.log.push_back({line.at("warning").boolean(), line.at("message").text()});
  }
  return cached;
}

}  // namespace descent
