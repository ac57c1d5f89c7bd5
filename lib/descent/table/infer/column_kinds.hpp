#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "descent/table/infer/column_statistics.hpp"

// What a column looks like, judged from its statistics and its name.
namespace descent {

/// So many cells are no accident.
inline constexpr std::size_t min_evidence = 3;

/// Whether the other cells are mistakes: a tenth at most, or a single one.
bool prevails(std::size_t cells, std::size_t others);

bool holds_dates(const ColumnStatistics& stats, InferenceRules rules);
/// Whether its cells are amounts of one unit, but for some that are at fault or mark gaps.
bool holds_numbers(const ColumnStatistics& stats, InferenceRules rules);
/// The unit that its numbers have; empty if they are bare.
std::string unit_of(const ColumnStatistics& stats);
/// Whether it has numbers of many values, and a few texts that recur, such as `<LOD`.
bool has_markers_among_numbers(const ColumnStatistics& stats);
/// The kind of a column whose cells are mostly numbers of one unit or dates, with many values, if
/// its other cells can be their odd cells. Else `automatic`.
ColumnKind kind_beside_odd_cells(const ColumnStatistics& stats);
/// Whether it has whole numbers that recur beside codes such as `V27`, or numbers that are followed
/// by codes or names, such as `20017A` and `12 Elm St`.
bool holds_lettered_codes(const ColumnStatistics& stats);
/// Whether it has whole numbers that name things: it is named like an ID, or they are too long for
/// a double and recur.
bool holds_numbered_things(const Column& column, const ColumnStatistics& stats);
/// Whether few of its numbers occur twice.
bool hardly_repeats(const ColumnStatistics& stats);
/// Whether it has many values of several words, with or without numbers: addresses, or product
/// names.
bool holds_names(const ColumnStatistics& stats);
bool holds_padded_codes(const ColumnStatistics& stats);
/// A few values such as `1A` or `4G`.
bool holds_short_codes(const ColumnStatistics& stats);

/// Whether the texts hardly ever repeat, so that nothing can be learnt from them.
bool is_free_text(const ColumnStatistics& stats, InferenceRules rules);
/// Whether parts of its texts may tell what the whole ones are too rare for: it has sentences,
/// lists of tags, or names in many spellings. IDs and codes do not count.
bool holds_text(const ColumnStatistics& stats);
/// One value with gaps is not constant: the gaps may tell something.
bool is_constant(const ColumnStatistics& stats);
/// Whether the numbers rise by one a row, or are 0, 1, 2, ... or 1, 2, 3, ... in any order.
bool counts_rows(const ColumnStatistics& stats);
/// For a column without a name: whole numbers that seldom repeat, as in a filtered or sampled
/// index.
bool is_row_index(const ColumnStatistics& stats, int format);

/// Whether one of the words of a name such as `order_count` or `WeekNo` is among these, in the
/// singular or the plural.
bool name_has(std::string_view name, std::initializer_list<std::string_view> words);
/// Such as `customer_id`, `userId` or `index`.
bool is_named_like_an_id(std::string_view name);
bool is_named_for_a_quantity(std::string_view name);

/// Whether a typed file says that its cells are no numbers or dates, whatever they look like: they
/// are a dictionary's, or strings of whole numbers.
bool is_stored_as_codes(const Column& column, const ColumnStatistics& stats);

}  // namespace descent
