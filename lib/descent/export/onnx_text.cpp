#include "descent/export/onnx_text.hpp"

#include <numeric>
#include <set>

namespace descent::onnx {
namespace {

/// [rows, characters]: each text's folded characters as numbers, and 0 for one that no trigram has.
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

/// [rows, trigrams].
Name count_trigrams(Builder& graph, const Name& texts, const Vocabulary& vocabulary) {
  Integers pool;
  std::set<char32_t> alphabet;
  for (const Trigram trigram : vocabulary.trigrams()) {
    for (const char32_t character : characters_of(trigram)) {
      pool.push_back(character);
      alphabet.insert(character);
    }
  }
  Integers places(vocabulary.size());
  std::iota(places.begin(), places.end(), 0);
  return graph.apply("TfIdfVectorizer", {folded_characters(graph, texts, alphabet)},
                     {{"mode", std::string("TF")},
                      {"min_gram_length", 3},
                      {"max_gram_length", 3},
                      {"max_skip_count", 0},
                      {"ngram_counts", Integers{0, 0, 0}},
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
  const Name counts = count_trigrams(graph, padded, encoding.vocabulary());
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
