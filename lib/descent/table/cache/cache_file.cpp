#include "descent/table/cache/cache_file.hpp"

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
#include "descent/table/text_hash.hpp"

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

Value describe_table(const Table& table) {
  Value notes = Value::list();
  for (const Column& column : table.columns()) {
    notes.push_back(column.note);
  }
  const auto [train, validation, test] = table.file_rows();
  return Value::map({{"schema", table.schema().to_value()},
                     {"notes", std::move(notes)},
                     {"labels", table.labels().to_value()},
                     {"rows", Value::list({train, validation, test})}});
}

Table described_table(const Value& value, std::shared_ptr<const float> cells, std::uint64_t hash) {
  Schema schema = Schema::from_value(value.at("schema"));
  for (std::size_t index = 0; index < schema.columns.size(); ++index) {
    schema.columns[index].note = value.at("notes").items().at(index).text();
  }
  const auto rows = [&](std::size_t part) {
    return static_cast<std::size_t>(value.at("rows").items().at(part).integer());
  };
  return Table(std::move(schema), {rows(0), rows(1), rows(2)}, std::move(cells),
               RowLabels::from_value(value.at("labels")), hash);
}

}  // namespace

void write_cache_file(const std::filesystem::path& path, const std::string& stamp,
                      const MemoryLog& log,
                      const std::function<Table(const std::shared_ptr<CellStore>&)>& read) {
  // No mode that is copied could follow a source's folders, groups and access lists.
  AtomicFile file(path, Readers::owner);
  const auto cells = std::make_shared<CellStore>(file.descriptor());
  const Table table = read(cells);
  CacheFooter footer{.cells_size = cells->cells().size_bytes()};
  footer.cells_hash =
      hash_of_mapped(reinterpret_cast<char*>(cells->cells().data()), footer.cells_size);
  file.truncate(footer.cells_size);
  Value lines = Value::list();
  for (const MemoryLog::Line& line : log.lines()) {
    lines.push_back(Value::map({{"warning", line.warning}, {"message", line.message}}));
  }
  const std::string description =
      to_json(Value::map({{"stamp", stamp}, {"table", describe_table(table)}, {"log", lines}}));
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
  const auto* cells = reinterpret_cast<const float*>(file.data.get());
  CachedTable cached{
      described_table(description.at("table"), {file.data, cells}, footer.cells_hash), {}};
  if (footer.cells_size != cached.table.rows() * cached.table.row(0).size_bytes() ||
      hash_of_mapped(file.data.get(), footer.cells_size) != footer.cells_hash) {
    throw InputError("its cells have changed");
  }
  for (const Value& line : description.at("log").items()) {
    cached.log.push_back({line.at("warning").boolean(), line.at("message").text()});
  }
  return cached;
}

}  // namespace descent
