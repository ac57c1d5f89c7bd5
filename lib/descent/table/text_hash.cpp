#include "descent/table/text_hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace descent {

std::uint64_t hash_of_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

void DistinctTexts::add(std::string_view text) {
  if (count_ == limit) {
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
