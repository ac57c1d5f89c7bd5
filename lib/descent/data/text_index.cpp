#include "descent/data/text_index.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace descent {

std::uint64_t hash_of_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::size_t TextIndex::bucket_of(std::string_view text) const {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = hash_of_text(text) & mask;
  while (buckets_[bucket] != 0 && entries_[buckets_[bucket] - 1].text != text) {
    bucket = (bucket + 1) & mask;
  }
  return bucket;
}

std::optional<float> TextIndex::find(std::string_view text) const {
  const std::uint32_t entry = buckets_[bucket_of(text)];
  return entry == 0 ? std::nullopt : std::optional(entries_[entry - 1].cell);
}

void TextIndex::add(std::string_view text, float cell) {
  entries_.push_back({std::string(text), cell});
  std::size_t unplaced = entries_.size() - 1;
  if (2 * entries_.size() > buckets_.size()) {
    buckets_.assign(2 * buckets_.size(), 0);
    unplaced = 0;
  }
  for (; unplaced < entries_.size(); ++unplaced) {
    buckets_[bucket_of(entries_[unplaced].text)] = static_cast<std::uint32_t>(unplaced + 1);
  }
}

void DistinctTexts::add(std::string_view text) {
  if (count_ == most) {
    return;
  }
  if (2 * count_ >= buckets_.size()) {
    const std::size_t size = std::max<std::size_t>(8, 2 * buckets_.size());
    for (const std::uint32_t hash : std::exchange(buckets_, std::vector<std::uint32_t>(size))) {
      if (hash != 0) {
        insert(hash);
      }
    }
  }
  count_ += insert(std::max(1U, static_cast<std::uint32_t>(hash_of_text(text)))) ? 1 : 0;
}

bool DistinctTexts::insert(std::uint32_t hash) {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = hash & mask;
  while (buckets_[bucket] != 0 && buckets_[bucket] != hash) {
    bucket = (bucket + 1) & mask;
  }
  return std::exchange(buckets_[bucket], hash) == 0;
}

}  // namespace descent
