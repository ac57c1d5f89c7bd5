#include "descent/export/onnx_text.hpp"

#include <algorithm>
#include <set>

namespace descent::onnx {
namespace {

/// [rows, characters]: each text's folded characters as numbers, and 0 for one that no term has.
/// The tokenizer marks each end with a control character, which separates words.
Name folded_characters(Builder& graph, const Name& texts, const std::set<char32_t>& alphabet) {
  // No character from here on has a lower case.
  constexpr char32_t end_of_cased = 0x20000;
  std::vector<std::string> spellings;
  Integers characters;
  const auto add = [&](char32_t character) {
    spellings.push_back(utf8_of(character));
    characters.push_back(folded(character));
  };
  for (char32_t character = 1; character < end_of_cased; ++character) {
    if (alphabet.contains(folded(character))) {
      add(character);
    }
  }
  std::for_each(alphabet.lower_bound(end_of_cased), alphabet.end(), add);
  const Name tokens = graph.apply("Tokenizer", {texts},
                                  {{"mark", 1},
                                   {"mincharnum", 1},
                                   {"pad_value", std::string("padding")},
                                   {"separators", std::vector<std::string>{""}}});
  // The cast tells the type to tools that do not know the tokenizer.
  return graph.apply(
      "LabelEncoder", {graph.cast(tokens, Type::string)},
      {{"keys_strings", spellings}, {"values_int64s", characters}, {"default_int64", 0}});
}

/// [rows, terms]. A term is counted wherever its characters follow each other.
Name count_terms(Builder& graph, const Name& texts, const Vocabulary& vocabulary) {
  const std::vector<std::u32string>& terms = vocabulary.terms();
  const std::size_t longest = std::ranges::max(terms, {}, &std::u32string::size).size();
  // The operator takes the terms by their length.
  Integers pool;
  Integers starts;
  Integers places;
  for (std::size_t length = 1; length <= longest; ++length) {
    starts.push_back(std::ssize(pool));
    for (std::int64_t place = 0; place < std::ssize(terms); ++place) {
      if (terms[place].size() == length) {
        pool.insert(pool.end(), terms[place].begin(), terms[place].end());
        places.push_back(place);
      }
    }
  }
  return graph.apply("TfIdfVectorizer",
                     {folded_characters(graph, texts, {pool.begin(), pool.end()})},
                     {{"mode", std::string("TF")},
                      {"min_gram_length", 1},
                      {"max_gram_length", std::ssize(starts)},
                      {"max_skip_count", 0},
                      {"ngram_counts", starts},
                      {"ngram_indexes", places},
                      {"pool_int64s", pool}});
}

}  // namespace

Name add_text(Builder& graph, const Name& texts, const TextEncoding& encoding) {
  // The two operators refuse a batch without rows, so it gets one more, which is then cut off.
  const Name padded =
      graph.apply("Concat", {texts, graph.list(std::vector<std::string>{""})}, {{"axis", 0}});
  const auto slice = [&](const Name& x, std::int64_t axis, std::int64_t from, std::int64_t to) {
    return graph.apply("Slice", {x, graph.list(Integers{from}), graph.list(Integers{to}),
                                 graph.list(Integers{axis})});
  };
  const Tensor& projection = encoding.projection();
  const Name counts = count_terms(graph, padded, encoding.vocabulary());
  const Name rows =
      graph.constant(projection.shape(),
                     std::vector<float>(projection.values().begin(), projection.values().end()));
  const Name sums = slice(
      graph.apply("MatMul", {graph.cast(counts, Type::float64), graph.cast(rows, Type::float64)}),
      0, 0, -1);
  const Name length =
      graph.apply("Sqrt", {graph.apply("Max", {slice(sums, 1, 0, 1), graph.scalar(1.0)})});
  return graph.cast(graph.apply("Div", {slice(sums, 1, 1, INT32_MAX), length}), Type::float32);
}

}  // namespace descent::onnx
