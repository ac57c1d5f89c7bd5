#include "descent/features/text_encoding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <map>
#include <unordered_map>

#include "descent/features/encoded_outputs.hpp"
#include "descent/features/moments.hpp"
#include "descent/features/saved_value.hpp"
#include "descent/features/sparse_matrix.hpp"
#include "descent/kernels/total.hpp"

namespace descent {
namespace {

constexpr std::size_t max_encoded_outputs = 16;
constexpr std::size_t max_text_inputs = 256 + max_encoded_outputs;

/// As many of the rows as have about `max_bytes` of text.
RowSet sample_by_bytes(const RowSet& rows, const Column& column, double max_bytes) {
  constexpr double max_rows = 100'000;
  // As many as the default budget allows even of very long texts, and fewer for a smaller one.
  const double min_rows = std::clamp(max_bytes / 4000, 100.0, 1000.0);
  double bytes = 1;
  for (const std::uint32_t row : rows.rows()) {
    bytes += static_cast<double>(rows.table().text_in(column, rows.table().row(row)).size());
  }
  const double affordable = max_bytes / bytes * static_cast<double>(rows.size());
  return rows.sample(static_cast<std::size_t>(std::clamp(affordable, min_rows, max_rows)));
}

/// Each distinct text, with the rows that have it.
using RowsByText = std::map<std::string_view, Rows>;

RowsByText rows_by_text(const RowSet& rows, const Column& column) {
  RowsByText texts;
  for (const std::uint32_t row : rows.rows()) {
    texts[rows.table().text_in(column, rows.table().row(row))].push_back(row);
  }
  return texts;
}

struct TermCount {
  std::int64_t rows = 0;
  std::int64_t texts = 0;
  const Rows* last_text = nullptr;
};

struct FrequentTerm {
  std::u32string spelling;
  const TermCount* count;
};

/// The vocabulary, and each term's weight: its inverse document frequency.
std::pair<Vocabulary, std::vector<float>> frequent_terms(const RowsByText& texts,
                                                         const DataOptions& options) {
  const std::int64_t min_rows = options.min_category_rows.given.value_or(5);
  std::unordered_map<std::uint64_t, TermCount> counts;
  std::vector<FrequentTerm> frequent;
  for (const auto& entry : texts) {
    const std::u32string characters = folded(entry.first);
    for_terms(entry.first, [&](const Term& term, std::size_t end) {
      if (TermCount& count = counts[term.hash]; count.last_text != &entry.second) {
        if (count.rows < min_rows && count.rows + std::ssize(entry.second) >= min_rows) {
          frequent.push_back({characters.substr(end - term.length, term.length), &count});
        }
        count = {count.rows + std::ssize(entry.second), count.texts + 1, &entry.second};
      }
    });
  }
  std::ranges::sort(frequent, {}, [](const FrequentTerm& term) {
    return std::pair(-term.count->rows, std::u32string_view(term.spelling));
  });
  int trigrams_left = 4096;
  // Runs of earlier formats read only trigrams.
  int words_left = options.format < current_format ? 0 : 16'384;
  std::vector<std::u32string> terms;
  std::vector<float> idf;
  for (const auto& [spelling, count] : frequent) {
    const bool is_trigram = spelling.size() == trigram_length;
    if ((is_trigram ? trigrams_left : words_left)-- > 0) {
      // A word counts thrice, as its several trigrams would else outweigh it.
      const float rarity =
          std::log(static_cast<float>(texts.size()) / static_cast<float>(count->texts));
      idf.push_back((is_trigram ? 1.0F : 3.0F) * (1 + rarity));
      terms.push_back(spelling);
    }
  }
  return {Vocabulary(std::move(terms)), idf};
}

SparseMatrix tf_idf_of(const RowsByText& texts, const Vocabulary& vocabulary,
                       std::span<const float> idf) {
  SparseMatrix matrix(vocabulary.size());
  for (const auto& [text, rows] : texts) {
    std::vector<SparseMatrix::Entry> entries;
    float squares = 0;
    vocabulary.for_places(text, [&](std::uint32_t place) {
      entries.push_back({place, idf[place]});
      squares += idf[place] * idf[place];
    });
    for (SparseMatrix::Entry& entry : entries) {
      entry.value /= std::sqrt(squares);
    }
    matrix.add_row(entries);
  }
  return matrix;
}

/// For each output a column of weights; then the same without each fold's rows.
Tensor fit_regressions(const SparseMatrix& matrix, const RowSet& sample, const RowsByText& texts,
                       const EncodedOutputs& outputs, std::size_t count) {
  constexpr float penalty = 3;
  const Tensor counts = Tensor::zeros({texts.size(), (encoding_folds + 1) * count});
  const Tensor sums = counts.clone();
  for (std::size_t output = 0; output < count; ++output) {
    CellMoments moments;
    for (const std::uint32_t row : sample.rows()) {
      moments.add(outputs.of(row, output), sample.weight(row));
    }
    const double factor = moments.deviation() > 0 ? 1 / moments.deviation() : 0;
    std::size_t place = 0;
    for (const auto& [text, rows] : texts) {
      for (const std::uint32_t row : rows) {
        if (std::isnan(outputs.of(row, output))) {
          continue;
        }
        const auto standard =
            static_cast<float>(factor * (outputs.of(row, output) - moments.mean()));
        for (std::size_t fit = 0; fit <= encoding_folds; ++fit) {
          const float share = fit == encoding_fold_of(sample.clusters(), row) + 1
                                  ? 0
                                  : static_cast<float>(sample.weight(row));
          counts(place, fit * count + output) += share;
          sums(place, fit * count + output) += share * standard;
        }
      }
      ++place;
    }
  }
  return matrix.ridge_weights(counts, sums, penalty);
}

/// Scales the directions alike, to a mean square of 1, so the later ones keep their smaller weight.
void scale_directions(const Tensor& directions, const SparseMatrix& matrix) {
  const Tensor inputs = matrix.times(directions);
  const double squares = kernels::sum_of_squares(inputs);
  for (float& weight : directions.values()) {
    weight *= static_cast<float>(std::sqrt(static_cast<double>(inputs.size()) / squares));
  }
}

}  // namespace

TextEncoding TextEncoding::fit(const RowSet& rows, const Column& column,
                               const DataOptions& options) {
  TextEncoding encoding;
  encoding.name_ = column.name;
  encoding.clusters_ = rows.clusters();
  const EncodedOutputs outputs(rows.table());
  const std::size_t estimates =
      options.text_target_encoding && outputs.count() <= max_encoded_outputs ? outputs.count() : 0;
  const auto components = static_cast<std::size_t>(options.text_components);
  const RowSet sample = sample_by_bytes(
      rows, column,
      static_cast<double>(options.max_text_bytes.value_or(DataOptions::usual_text_bytes)));
  const RowsByText texts = components + estimates > 0 ? rows_by_text(sample, column) : RowsByText();
  auto [vocabulary, idf] = frequent_terms(texts, options);
  if (idf.empty()) {
    return encoding;
  }
  encoding.vocabulary_ = std::make_shared<const Vocabulary>(std::move(vocabulary));
  const SparseMatrix matrix = tf_idf_of(texts, encoding.vocabulary(), idf);
  auto principal =
      std::async(rows.table().threads() > 1 ? std::launch::async : std::launch::deferred, [&] {
        Tensor found = matrix.principal_directions(components);
        scale_directions(found, matrix);
        return found;
      });
  const Tensor weights = fit_regressions(matrix, sample, texts, outputs, estimates);
  const Tensor directions = principal.get();
  for (std::size_t fit = 0; fit <= (estimates > 0 ? encoding_folds : 0); ++fit) {
    Tensor& projection = fit == 0 ? encoding.projection_ : encoding.out_of_fold_.emplace_back();
    projection = Tensor::zeros({idf.size(), 1 + components + estimates});
    for (std::size_t row = 0; row < idf.size(); ++row) {
      const std::span<float> own = projection.matrix().row(row);
      own.front() = idf[row];
      std::ranges::copy(directions.matrix().row(row), own.begin() + 1);
      std::ranges::copy(weights.matrix().row(row).subspan(fit * estimates, estimates),
                        own.last(estimates).begin());
      std::ranges::transform(own, own.begin(), [factor = idf[row]](float x) { return x * factor; });
    }
  }
  return encoding;
}

void TextEncoding::encode(std::string_view text, std::optional<std::uint32_t> training_row,
                          std::span<float> encoded) const {
  if (encoded.empty()) {
    return;
  }
  const bool has_own = training_row && !out_of_fold_.empty();
  const ConstMatrix rows =
      (has_own ? out_of_fold_[encoding_fold_of(clusters_, *training_row)] : projection_).matrix();
  // In double the order of adding hardly ever shows in a float, so an exported graph agrees.
  std::array<double, max_text_inputs + 1> sums;
  std::fill_n(sums.begin(), rows.cols, 0);
  vocabulary_->for_places(text, [&](std::uint32_t place) {
    const float* row = &rows(place, 0);
    DESCENT_INDEPENDENT
    for (std::size_t col = 0; col < rows.cols; ++col) {
      sums[col] += row[col];
    }
  });
  const double length = std::sqrt(std::max(sums[0], 1.0));
  for (std::size_t input = 0; input < encoded.size(); ++input) {
    encoded[input] = static_cast<float>(sums[input + 1] / length);
  }
}

Value TextEncoding::to_value(std::vector<float>& floats) const {
  floats.insert(floats.end(), projection_.values().begin(), projection_.values().end());
  return Value::map({{"name", name_}, {"inputs", inputs()}, {"terms", vocabulary_->to_text()}});
}

TextEncoding TextEncoding::from_value(const Value& value, std::span<const float>& floats) {
  // Format 2 had only trigrams.
  Vocabulary terms =
      Vocabulary::from_text(value.at(value.find("terms") != nullptr ? "terms" : "trigrams").text());
  const auto inputs = static_cast<std::size_t>(value.at("inputs").integer());
  require_saved(inputs <= max_text_inputs && terms.size() * (inputs + 1) <= floats.size(),
                "it lacks a text's projection");
  require_saved(inputs == 0 || terms.size() > 0, "a text lacks its terms");
  const auto own = floats.first(terms.size() * (inputs + 1));
  floats = floats.subspan(own.size());
  require_saved(kernels::all_finite(own), "a text's projection must be finite");
  TextEncoding encoding;
  encoding.name_ = value.at("name").text();
  encoding.projection_ = Tensor::of({terms.size(), inputs + 1}, {own.begin(), own.end()});
  encoding.vocabulary_ = std::make_shared<const Vocabulary>(std::move(terms));
  return encoding;
}

}  // namespace descent
