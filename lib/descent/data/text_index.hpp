#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace descent {

/// Texts and a cell for each, in one flat table, as every categorical cell is looked up here.
class TextIndex {
 public:
  std::optional<float> find(std::string_view text) const;
  /// The text must be new.
  void add(std::string_view text, float cell);

 private:
  struct Entry {
    std::string text;
    float cell = 0;
  };

  /// Where the text is, or else where it belongs.
  std::size_t bucket_of(std::string_view text) const;

  std::vector<Entry> entries_;
  /// One more than a place in `entries_`, or 0.
  std::vector<std::uint32_t> buckets_ = std::vector<std::uint32_t>(8);
};

/// Counts distinct texts by their hashes, in at most 512 KiB.
class DistinctTexts {
 public:
  static constexpr std::size_t most = 50'000;

  void add(std::string_view text);
  /// Stops at `most`.
  std::size_t count() const { return count_; }

 private:
  /// Returns whether it is new.
  bool insert(std::uint32_t hash);

  std::vector<std::uint32_t> buckets_;
  std::size_t count_ = 0;
};

/// The same on every machine.
std::uint64_t hash_of_text(std::string_view text);

}  // namespace descent
