#pragma once

#include <functional>
#include <string>
#include <vector>

#include "descent/core/pipeline.hpp"
#include "descent/io/table_file.hpp"
#include "descent/table/parsed_chunk.hpp"
#include "descent/table/stream_options.hpp"

namespace descent {

/// Finds the columns that are not ignored among the names of `origin`, which may order them
/// otherwise and have more. Throws InputError if they lack an input or a target, or with
/// `needs_all` any.
ColumnPlaces match_columns(const Schema& schema, const std::vector<std::string>& names,
                           const std::string& origin, bool needs_all = false);

/// The dialect of a chunk's rows.
Dialect dialect_of(ParsedChunk chunk, const Schema& schema, VotedFile file);
/// For the votes of a file's rows.
VotedFile voted_file(const FileLayout& layout, bool is_whole);
/// As the file's first rows show it. Warns where it gives cells another meaning than the schema's.
Dialect dialect_of(const TableFile& file, const Schema& schema);

/// A Stage that is given its lane's chunk.
struct ChunkStage {
  Stage::Order order;
  std::function<void(ParsedChunk& chunk, std::size_t lane)> work;
};

/// Makes a pass over the file, and takes each parsed chunk through the stages.
void for_chunks(TableFile& file, const Schema& schema, Decimal mark, Parallelism parallelism,
                const std::vector<ChunkStage>& stages);

}  // namespace descent
