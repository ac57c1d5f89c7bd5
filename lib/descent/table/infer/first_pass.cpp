#include "descent/table/infer/first_pass.hpp"

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/table/infer/infer.hpp"
#include "descent/table/name_index.hpp"

namespace descent {
namespace {

void adopt(Schema& schema, const Dialect& dialect) {
  schema.decimal = schema.decimal == Decimal::automatic ? dialect.decimal : schema.decimal;
  for (std::size_t index = 0; index < schema.columns.size(); ++index) {
    DateOrder& order = schema.columns[index].date.order;
    order = order == DateOrder::automatic ? dialect.date_orders[index] : order;
  }
}

std::optional<std::size_t> place_of_id(const TableFile& file, const Schema& schema) {
  const Column* id = schema.id();
  const auto place = id != nullptr ? NameIndex(file.names()).find(id->name) : std::nullopt;
  if (id != nullptr && !place) {
    throw InputError(file.layout().name + " has no column " + quote(id->name) +
                     ", which data.id names");
  }
  return place;
}

class FirstPassReader {
 public:
  FirstPassReader(const Schema& requested, const std::optional<std::string>& time, CellStore& cells)
      : requested_(requested), time_(&time), cells_(&cells) {
    pass_.statistics.resize(requested.columns.size());
    cells.clear();
  }

  void add(TrainingFile& file, Parallelism parallelism) {
    match_columns(requested_, file.file->names(), file.file->layout().name, true);
    const Dialect assumed = file.dialect ? *file.dialect : dialect_of(*file.file, requested_);
    std::vector<DialectVotes> votes(requested_.columns.size());
    std::ranges::for_each(pass_.statistics, &ColumnStatistics::begin_file);
    file.rows = file.dropped = file.weightless = 0;
    const std::optional<std::size_t> id_place = place_of_id(*file.file, requested_);
    id_place ? file.file->ask_to_copy(*id_place) : void();
    pass_.labels.skip(file.file->layout().delimited.annotations.size());
    const auto add_chunk = [&](ParsedChunk& chunk, std::size_t) {
      chunk.source().throw_failure();
      for (std::size_t index = 0; index < votes.size(); ++index) {
        votes[index] += chunk.column(index).votes;
        pass_.statistics[index].add(chunk, index, requested_.columns[index],
                                    file.rows + file.dropped);
      }
      pass_.labels.add(chunk, id_place);
      file.rows += chunk.rows();
      file.dropped += chunk.dropped();
      file.weightless += chunk.weightless();
      convert_on_guess(chunk, assumed);
    };
    for_chunks(*file.file, requested_, assumed.decimal, parallelism,
               {{Stage::Order::in_turn, add_chunk}});
    settle_dialect(file, votes, assumed);
  }

  FirstPass result() && { return std::move(pass_); }

 private:
  void convert_on_guess(ParsedChunk& chunk, const Dialect& dialect) {
    try {
      if (chunk.rows() > 0 && !std::exchange(has_guessed_, true)) {
        Schema guess = requested_;
        adopt(guess, dialect);
        MemoryLog unheard;
        pass_.first_guess = std::make_unique<Converter>(
            infer_schema(std::move(guess), pass_.statistics, *time_, unheard));
      }
      if (pass_.first_guess) {
        pass_.first_guess->learn_and_convert(chunk, dialect, *cells_);
      }
    } catch (const InputError&) {
      // If the fault is not the guess's, the second pass finds it again.
      pass_.first_guess.reset();
      cells_->clear();
    }
  }

  void settle_dialect(TrainingFile& file, std::span<const DialectVotes> votes,
                      const Dialect& assumed) {
    Dialect found = choose_dialect(votes, requested_, voted_file(file.file->layout(), true));
    Votes marks;
    for (const DialectVotes& column : votes) {
      marks += column.marks;
    }
    file.mark_is_guessed = file.file->layout().kind == FileKind::csv &&
                           !requested_.decimal_is_given &&
                           requested_.decimal == Decimal::automatic && marks.both > 0 &&
                           marks.first + marks.second == 0;
    const bool mark_counts =
        marks.both > 0 || (assumed.decimal != Decimal::automatic && marks.first + marks.second > 0);
    pass_.is_valid = pass_.is_valid && (found.decimal == assumed.decimal || !mark_counts);
    if (found.date_orders != assumed.date_orders ||
        (found.decimal != assumed.decimal && marks.first > 0 && marks.second > 0)) {
      pass_.first_guess.reset();
    }
    // A later file that does not tell has this one's mark.
    requested_.decimal =
        requested_.decimal == Decimal::automatic ? found.decimal : requested_.decimal;
    file.dialect = std::move(found);
  }

  Schema requested_;
  const std::optional<std::string>* time_;
  CellStore* cells_;
  FirstPass pass_;
  bool has_guessed_ = false;
};

}  // namespace

FirstPass read_first_pass(std::vector<TrainingFile>& files, const Schema& requested,
                          const std::optional<std::string>& time, Parallelism parallelism,
                          CellStore& cells) {
  FirstPassReader reader(requested, time, cells);
  for (TrainingFile& file : files) {
    reader.add(file, parallelism);
  }
  return std::move(reader).result();
}

Schema with_dialects(Schema requested, const std::vector<TrainingFile>& files) {
  for (const TrainingFile& file : files) {
    adopt(requested, *file.dialect);
  }
  return requested;
}

}  // namespace descent
