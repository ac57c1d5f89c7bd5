#include "descent/formats/onnx.hpp"

#include <set>

#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("an ONNX graph gives each name once") {
  onnx::Builder graph;
  CHECK(graph.input("Add", onnx::Type::float32) == "Add");
  CHECK(graph.input("Add_1", onnx::Type::float32) == "Add_1");
  const std::set<onnx::Name> names{"",
                                   "Add",
                                   "Add_1",
                                   graph.input("", onnx::Type::float32),
                                   graph.apply("Add", {"Add", "Add_1"}),
                                   graph.constant({1}, std::vector{1.0F}, "Add"),
                                   graph.output("Add", onnx::Type::float32, "Add")};
  CHECK(names.size() == 7);
}

TEST_CASE("an ONNX graph beyond the limit is refused, whatever takes it there") {
  onnx::Builder graph(1024);
  const std::vector<float> numbers(150);
  const std::vector<std::string> texts{std::string(600, 'x')};
  graph.list(numbers);
  check_mentions(error_of([&] { graph.list(numbers); }), {"KiB", "ONNX", "fewer folds"});
  check_mentions(error_of([&] { graph.list(texts); }), {"ONNX"});
  check_mentions(error_of([&] { graph.apply("LabelEncoder", {"x"}, {{"keys_strings", texts}}); }),
                 {"ONNX"});
  CHECK(graph.file().size() < 1024);
}

}  // namespace descent::test
