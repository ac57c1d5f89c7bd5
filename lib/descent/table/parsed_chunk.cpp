#include "descent/table/parsed_chunk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/cells/markers.hpp"
#include "descent/io/unicode.hpp"

namespace descent {
namespace {

constexpr std::size_t min_buckets = 1024;
constexpr std::uint32_t no_entry = ParsedColumn::no_entry;

template <class Range, class Item>
bool lists(const Range& range, const Item& item) {
  return std::ranges::find(range, item) != range.end();
}

std::string_view without_blanks(std::string_view text) {
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) {
    return text;
  }
  constexpr std::string_view no_break_space = "\u00A0";
  text = trim(text);
  while (text.starts_with(no_break_space)) {
    text = trim(text.substr(no_break_space.size()));
  }
  while (text.ends_with(no_break_space)) {
    text = trim(text.substr(0, text.size() - no_break_space.size()));
  }
  return text;
}

/// Whether just three digits follow its last mark, which then may separate thousands.
bool may_group_thousands(std::string_view text) {
  const std::string_view after = text.substr(text.find_last_of(".,") + 1);
  return std::ranges::find_if_not(after, is_digit) - after.begin() == 3;
}

void count_votes(ParsedColumn& column) {
  DialectVotes& votes = column.votes;
  votes.numbers = column.rows_without_entry;
  for (const DictionaryEntry& entry : column.dictionary) {
    if (entry.kind == DictionaryEntry::Kind::number) {
      votes.add_number(entry.text, entry.with_point, entry.with_comma, entry.rows);
    } else if (entry.kind == DictionaryEntry::Kind::date) {
      votes.add_date(column.dates[entry.date], entry.rows);
    } else if (entry.kind == DictionaryEntry::Kind::text) {
      votes.others += entry.rows;
    }
  }
}

}  // namespace

bool DictionaryEntry::is_zero_padded() const {
  return text.size() > 1 && text.front() == '0' && std::ranges::all_of(text, is_digit);
}

ParsedChunk::ParsedChunk(const Schema& schema, Decimal mark, Chunk chunk, ColumnPlaces places,
                         Where where)
    : schema_(&schema),
      mark_(mark),
      chunk_(std::move(chunk)),
      places_(std::move(places)),
      where_(std::move(where)),
      columns_(schema.columns.size()),
      buckets_(min_buckets, no_entry) {
  const auto add = [&](Replacements& to, const std::vector<std::string>& markers,
                       const Renames::Pairs& renames) {
    for (const std::string& marker : markers) {
      const auto plain = parse_number(to.markers.emplace_back(trim(marker)));
      if (const auto number = plain ? plain : parse_number(marker, mark)) {
        to.marker_numbers.push_back(*number);
      }
    }
    for (const auto& [before, after] : renames) {
      for (const std::string& spelling : {before, composed(before), decomposed(before)}) {
        to.renames[spelling] = after;
      }
    }
  };
  add(common_replacements_, schema.missing, schema.rename.everywhere);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = schema.columns[index];
    if (!column.missing.empty() || schema.rename.columns.contains(column.name)) {
      add(own_replacements_[index] = common_replacements_, column.missing,
          schema.rename.of(column.name));
    }
  }
}

const ParsedChunk::Replacements& ParsedChunk::replacements(std::size_t index) const {
  const auto own = own_replacements_.find(index);
  return own == own_replacements_.end() ? common_replacements_ : own->second;
}

void ParsedChunk::parse() {
  records_ = rows();
  drop_rows_without_target();
  drop_weightless_rows();
  chunk_.keep(kept_);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = schema_->columns[index];
    if (column.kind != ColumnKind::ignored && (column.role != Role::target || dropped() > 0)) {
      parse_column(index, column.kind);
    }
  }
}

void ParsedChunk::drop_rows_without_target() {
  kept_.resize(rows());
  std::iota(kept_.begin(), kept_.end(), 0U);
  std::vector<std::size_t> targets;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = schema_->columns[index];
    if (column.role != Role::target || column.kind == ColumnKind::ignored) {
      continue;
    }
    parse_column(index, column.kind);
    targets.push_back(index);
  }
  std::erase_if(kept_, [&](std::uint32_t row) {
    const auto is_missing = [&](std::size_t index) {
      const std::uint32_t entry = columns_[index].entry_of[row];
      return entry != no_entry &&
             columns_[index].dictionary[entry].is_missing_in(schema_->columns[index]);
    };
    return std::ranges::any_of(targets, is_missing) &&
           (schema_->format < current_format || std::ranges::all_of(targets, is_missing));
  });
}

void ParsedChunk::drop_weightless_rows() {
  weightless_ = 0;
  for (std::size_t index = 0; schema_->drops_weightless_rows && index < columns_.size(); ++index) {
    if (schema_->columns[index].role == Role::weight) {
      parse_column(index, ColumnKind::numeric);
      weightless_ = std::erase_if(
          kept_, [&](std::uint32_t row) { return columns_[index].numbers[row] == 0; });
    }
  }
}

void ParsedChunk::parse_as_entries(std::size_t index, ColumnKind kind) {
  const ParsedColumn& column = columns_[index];
  if ((kind == ColumnKind::date ? column.votes.numbers : column.rows_without_entry) > 0) {
    parse_column(index, kind);
  }
}

void ParsedChunk::parse_column(std::size_t index, ColumnKind kind) {
  ParsedColumn& column = columns_[index];
  column.numbers.resize(rows());
  column.entry_of.assign(rows(), no_entry);
  column.dictionary.clear();
  column.dates.clear();
  column.votes = {};
  if (kind == ColumnKind::categorical || kind == ColumnKind::text || kind == ColumnKind::date ||
      is_absent(index) || !replacements(index).renames.empty()) {
    for (std::size_t row = 0; row < rows(); ++row) {
      set_entry(index, row, is_absent(index) ? "" : chunk_.text(row, *places_[index]), kind);
    }
  } else {
    chunk_.stores_numbers(*places_[index]) ? parse_stored(index, kind)
                                           : parse_decimals(index, kind);
  }
  column.rows_without_entry = rows();
  for (const DictionaryEntry& entry : column.dictionary) {
    column.rows_without_entry -= entry.rows;
  }
  count_votes(column);
  if (!column.dictionary.empty()) {
    buckets_.assign(min_buckets, no_entry);
  }
}

void ParsedChunk::parse_stored(std::size_t index, ColumnKind kind) {
  std::vector<double> markers = replacements(index).marker_numbers;
  if (type_of(index) == CellType::single) {
    std::ranges::transform(markers, markers.begin(),
                           [](double marker) { return static_cast<float>(marker); });
  }
  for (std::size_t row = 0; row < rows(); ++row) {
    const double number = chunk_.numbers[row * chunk_.width + *places_[index]];
    // Adding zero turns -0 into 0.
    columns_[index].numbers[row] = number + 0.0;
    if (std::isnan(number) || lists(markers, number)) {
      set_entry(index, row, {}, kind);
    }
  }
}

void ParsedChunk::parse_decimals(std::size_t index, ColumnKind kind) {
  ParsedColumn& column = columns_[index];
  const std::span<const double> markers = replacements(index).marker_numbers;
  const std::span<double> numbers = column.numbers;
  const std::string_view* texts = chunk_.texts.data();
  const std::size_t width = chunk_.width;
  const std::size_t place = *places_[index];
  const Decimal mark = mark_;
  std::size_t marked = 0;
  std::size_t ambiguous = 0;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    // A column's cells lie too far apart for the processor to fetch them ahead by itself.
    if (constexpr std::size_t ahead = 8; row + 2 * ahead < numbers.size()) {
      __builtin_prefetch(&texts[(row + 2 * ahead) * width + place]);
      __builtin_prefetch(texts[(row + ahead) * width + place].data());
    }
    const std::string_view text = texts[row * width + place];
    const std::optional<ShortDecimal> decimal = parse_short_decimal(text, mark);
    if (!decimal) {
      set_entry(index, row, text, kind);
      continue;
    }
    const bool leads_with_zero = text[text.front() == '-' ? 1 : 0] == '0';
    const bool is_doubtful = decimal->decimals > 0 ? mark == Decimal::automatic
                                                   : leads_with_zero && decimal->whole_digits > 1;
    if (is_doubtful || (!markers.empty() && lists(markers, decimal->number))) [[unlikely]] {
      set_entry(index, row, text, kind);
      continue;
    }
    numbers[row] = decimal->number;
    marked += decimal->decimals > 0 ? 1 : 0;
    ambiguous +=
        decimal->decimals == 3 && decimal->whole_digits - 1 < 3 && !leads_with_zero ? 1 : 0;
  }
  column.votes.add_decimals(mark, marked - ambiguous, ambiguous);
}

[[gnu::always_inline]] inline std::uint32_t& ParsedChunk::bucket_of(
    const TextKey& key, const std::vector<DictionaryEntry>& dictionary) {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = key.hash() & mask;
  while (buckets_[bucket] != no_entry && !(dictionary[buckets_[bucket]].written == key)) {
    bucket = (bucket + 1) & mask;
  }
  return buckets_[bucket];
}

std::uint32_t ParsedChunk::add_entry(std::size_t index, std::size_t row, std::string_view written,
                                     ColumnKind kind) {
  std::vector<DictionaryEntry>& dictionary = columns_[index].dictionary;
  const auto place = static_cast<std::uint32_t>(dictionary.size());
  dictionary.push_back(make_entry(index, written, kind));
  dictionary.back().first_row = static_cast<std::uint32_t>(row);
  const bool is_crowded = 4 * dictionary.size() > buckets_.size();
  if (is_crowded) {
    buckets_.assign(4 * buckets_.size(), no_entry);
  }
  for (std::uint32_t other = is_crowded ? 0 : place; other <= place; ++other) {
    bucket_of(dictionary[other].written, dictionary) = other;
  }
  return place;
}

[[gnu::always_inline]] inline void ParsedChunk::set_entry(std::size_t index, std::size_t row,
                                                          std::string_view written,
                                                          ColumnKind kind) {
  ParsedColumn& column = columns_[index];
  std::uint32_t place = bucket_of(TextKey(written), column.dictionary);
  if (place == no_entry) [[unlikely]] {
    place = add_entry(index, row, written, kind);
  }
  ++column.dictionary[place].rows;
  column.entry_of[row] = place;
  column.numbers[row] = column.dictionary[place].quantity.value;
}

DictionaryEntry ParsedChunk::make_entry(std::size_t index, std::string_view written,
                                        ColumnKind kind) {
  const auto& [renames, markers, marker_numbers] = replacements(index);
  DictionaryEntry entry{
      .written = TextKey(written), .text = without_blanks(written), .quantity = {NAN, {}}};
  if (const auto found = renames.find(entry.text); found != renames.end()) {
    entry.text = found->second;
  }
  if (lists(markers, entry.text) ||
      (!marker_numbers.empty() && lists(marker_numbers, marker_number(entry.text)))) {
    entry.kind = DictionaryEntry::Kind::missing;
    // So that it is not taken for a category.
    entry.text = {};
    return entry;
  }
  const bool may_be_number = kind == ColumnKind::automatic || kind == ColumnKind::numeric;
  const bool is_number = may_be_number && read_number(entry);
  // Where there are nulls, a class may well be called `None`.
  const bool is_typed_target =
      schema_->columns[index].role == Role::target && type_of(index) != CellType::untyped;
  // `5 Mar 2024` has no unit.
  const bool is_surely_number =
      is_number && (entry.quantity.unit.empty() || is_sign(entry.quantity.unit));
  if ((kind == ColumnKind::date || (kind == ColumnKind::automatic && !is_surely_number)) &&
      read_date(entry, index)) {
    entry.kind = DictionaryEntry::Kind::date;
    entry.quantity.value = NAN;
  } else if (is_number) {
    entry.kind = DictionaryEntry::Kind::number;
  } else if (((entry.text.empty() || !is_typed_target) && is_usual_marker(entry.text)) ||
             (kind != ColumnKind::categorical &&
              schema_->columns[index].invalid == InvalidCells::missing &&
              schema_->columns[index].forms.empty())) {
    entry.kind = DictionaryEntry::Kind::missing;
  } else if (is_filler(entry.text)) {
    entry.kind = DictionaryEntry::Kind::filler;
  }
  return entry;
}

std::optional<double> ParsedChunk::marker_number(std::string_view text) const {
  const auto read = schema_->rules == InferenceRules::full ? written_number : parse_number;
  const std::optional<double> number = read(text, mark_);
  // While the mark is open, a number that reads in only one way is read so.
  return number || mark_ != Decimal::automatic ? number : read(text, Decimal::comma);
}

bool ParsedChunk::read_number(DictionaryEntry& entry) const {
  const auto read = [&](Decimal mark) -> std::optional<Quantity> {
    if (schema_->rules == InferenceRules::full) {
      return parse_quantity(entry.text, mark);
    }
    const std::optional<double> number = parse_number(entry.text, mark);
    return number ? std::optional(Quantity{*number, {}}) : std::nullopt;
  };
  const bool by_comma = mark_ == Decimal::comma;
  std::optional<Quantity> own = read(mark_);
  std::optional<Quantity> other;
  if (entry.text.find_first_of(".,") != std::string_view::npos) {
    const bool is_time = own && is_time_notation(own->unit);
    if (!own || may_group_thousands(entry.text)) {
      other = read(by_comma ? Decimal::point : Decimal::comma);
    }
    // A mark may belong to the unit, as in `12 kr.`.
    const bool mark_counts = !is_time && !(own && other && own->value == other->value) &&
                             entry.text.find_first_of(".,") < entry.text.find_last_of("0123456789");
    entry.with_point = mark_counts && (by_comma ? other : own).has_value();
    entry.with_comma = mark_counts && (by_comma ? own : other).has_value();
  }
  if (!own && !other) {
    return false;
  }
  const bool is_readable =
      mark_ == Decimal::automatic ? !(entry.with_point && entry.with_comma) : own.has_value();
  entry.quantity = own ? std::move(*own) : std::move(*other);
  entry.quantity.value = is_readable ? entry.quantity.value + 0.0 : NAN;
  return true;
}

bool ParsedChunk::read_date(DictionaryEntry& entry, std::size_t index) {
  const std::string& pattern = schema_->columns[index].date.pattern;
  DateReadings readings =
      pattern.empty() || type_of(index) == CellType::date || type_of(index) == CellType::zoned_date
          ? parse_date(entry.text)
          : parse_date(entry.text, pattern);
  const bool is_basic = schema_->rules == InferenceRules::basic;
  if (!readings.any() || (is_basic && !readings.is_basic)) {
    return false;
  }
  if (is_basic && readings.is_short) {
    readings.year_first.reset();
  }
  if (type_of(index) == CellType::zoned_date) {
    for (std::optional<Date>* date :
         {&readings.day_first, &readings.month_first, &readings.year_first}) {
      *date ? void((*date)->has_zone = true) : void();
    }
  }
  entry.date = static_cast<std::uint32_t>(columns_[index].dates.size());
  columns_[index].dates.push_back(readings);
  return true;
}

std::string ParsedChunk::describe_cell(std::size_t row, std::size_t index) {
  return fmt::format("{}: {}", where_(*places_[index], chunk_.lines[row]),
                     quote(trim(chunk_.text(row, *places_[index]))));
}

}  // namespace descent
