#include "descent/table/cache/cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cstdlib>
#include <fstream>
#include <system_error>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/formats/checksum.hpp"
#include "descent/formats/file_lock.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/table/cache/cache_file.hpp"
#include "descent/table/load.hpp"
#include "descent/table/sources.hpp"

namespace descent {
namespace {

/// Raise it when the same files and options come to give another table.
constexpr std::string_view cache_version = DESCENT_VERSION "/6";

/// Named after the options that shape the table, so that a changed source replaces its old file.
std::filesystem::path cache_path(DataOptions options) {
  if (options.cache.folder.empty() && !user_cache_folder()) {
    throw InputError("data.cache: neither XDG_CACHE_HOME nor HOME is set; give a folder");
  }
  const auto folder =
      options.cache.folder.empty() ? user_cache_folder().value() : options.cache.folder;
  if (std::error_code error; !std::filesystem::create_directories(folder, error) && error) {
    throw InputError(fmt::format("data.cache: cannot make the folder {}: {}; name another",
                                 folder.string(), error.message()));
  }
  options.validation.fraction = 0;
  options.test.fraction = 0;
  Value shaping = to_value(options);
  std::vector<std::string> idle_keys = DataOptions::encoding_keys();
  idle_keys.insert(idle_keys.end(), {"cache", "task", "split", "split_seed", "validation_seed",
                                     "split_by", "group_duplicates"});
  for (const std::string& key : idle_keys) {
    shaping.erase(key);
  }
  shaping.set("format", options.format);
  shaping.set("known", options.known ? options.known->to_value() : Value());
  return folder / (checksum_of({to_json(shaping)}) + ".table");
}

/// The times tell of any change but one within a tick of the clock. The first block covers that for
/// a file small enough to be written and read so fast.
std::string stamp_of_file(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    throw InputError(fmt::format(
        "data.cache: {} is no regular file, so a change to it could not be noticed; save it to a "
        "file, or remove data.cache",
        path.string()));
  }
  std::string head(1U << 16U, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return fmt::format("{} {} {}.{} {}.{} {}\n", path.string(), status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                     checksum_of({head}));
}

std::string stamp_of_sources(const DataOptions& options, const Value& config) {
  Problems problems;
  const DataSources sources = find_sources(options, config, problems);
  problems.throw_if_any();
  std::string stamps;
  for (const auto* part : {&sources.train, &sources.validation, &sources.test}) {
    for (const TableSource& source : *part) {
      stamps += stamp_of_file(source.path);
      stamps += source.labels.empty() ? "" : stamp_of_file(source.labels);
    }
  }
  return checksum_of({cache_version, stamps});
}

FileLock lock_cache_file(const std::filesystem::path& file) {
  try {
    return {file.string() + ".lock", FileLock::Busy::wait};
  } catch (const SystemError& error) {
    throw InputError(fmt::format("data.cache: {}; name another folder", error.what()));
  }
}

/// A killed writer leaves its temporary file, which may be very large.
void remove_abandoned(const std::filesystem::path& file) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with(file.filename().string() + ".tmp-")) {
      std::filesystem::remove(entry.path(), ignored);
    }
  }
}

/// A table whose task was guessed also serves the saved config, which names that task.
std::optional<CachedTable> map_for_task(const std::filesystem::path& path, const std::string& stamp,
                                        Task task) {
  if (auto cached = map_cache_file(path, stamp + name_of(task))) {
    return cached;
  }
  auto guessed = map_cache_file(path, stamp + name_of(Task::automatic));
  return guessed && guessed->table.task() == task ? std::move(guessed) : std::nullopt;
}

/// Replays what was logged when the table was written, or tells `faults` why it cannot be used.
std::optional<Table> reuse_cache(const std::filesystem::path& path, const std::string& stamp,
                                 Task task, Log& log, Log& faults) {
  std::optional<CachedTable> cached;
  try {
    cached = map_for_task(path, stamp, task);
  } catch (const InputError& error) {
    faults.warn(
        fmt::format("the cache {} is damaged ({}); writing it again", path.string(), error.what()));
  }
  if (!cached) {
    return std::nullopt;
  }
  log.info("reading the table from the cache " + path.string());
  for (const auto& [warning, message] : cached->log) {
    warning ? log.warn(message) : log.info(message);
  }
  return std::move(cached->table);
}

}  // namespace

Table load_through_cache(const DataOptions& options, const Value& config, Log& log,
                         Parallelism parallelism) {
  // Taken before the files are read, so that a change meanwhile makes the cache stale.
  const std::string stamp = stamp_of_sources(options, config);
  const std::filesystem::path path = cache_path(options);
  MemoryLog unheard;
  if (auto table = reuse_cache(path, stamp, options.task, log, unheard)) {
    return std::move(*table);
  }
  const FileLock lock = lock_cache_file(path);
  if (auto table = reuse_cache(path, stamp, options.task, log, log)) {
    return std::move(*table);
  }
  // Without locks, each process writes a file of its own.
  if (lock.state() == FileLock::State::held) {
    remove_abandoned(path);
  }
  MemoryLog guesses(&log);
  write_cache_file(path, stamp + name_of(options.task), guesses, [&](const auto& cells) {
    return read_table(options, config, guesses, parallelism, cells);
  });
  log.info("wrote the table to the cache " + path.string());
  auto written = map_for_task(path, stamp, options.task);
  if (!written) {
    throw SystemError(path.string() + " was removed or replaced as it was written; run again");
  }
  return std::move(written->table);
}

}  // namespace descent
