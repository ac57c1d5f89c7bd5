#include "descent/formats/safetensors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "descent/formats/checksum.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {
namespace {

using namespace std::string_literals;

std::string saved(const TensorFile& file) {
  const Scratch scratch;
  save_safetensors(scratch / "file", file);
  return scratch.read("file");
}

TensorFile parse_foreign(const std::string& header, const std::string& data) {
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{header.size()});
  return parse_safetensors(std::string(length.begin(), length.end()) + header + data, "foreign");
}

}  // namespace

TEST_CASE("the checksum is XXH3, however the bytes are cut") {
  CHECK(checksum_of({}) == "2d06800538d394c2");
  CHECK(checksum_of({"a", "", "bc"}) == "78af5f94892f3950");
}

TEST_CASE("tensors and metadata come back, in row-major order") {
  std::array<float, 6> columns{1, 4, 2, 5, 3, 6};
  const TensorFile file{
      .tensors = {{"w", Tensor::wrap(columns.data(), {2, 3}, Layout::column_major)},
                  {"empty", Tensor::zeros({0, 2})},
                  {"scalar", Tensor::of({}, {7})}},
      .metadata = {{"note", "a \"b\"\n"}}};
  const std::string bytes = saved(file);
  const TensorFile loaded = parse_safetensors(bytes, "file");
  CHECK(loaded.checksummed);
  CHECK(loaded.metadata == file.metadata);
  CHECK(std::ranges::equal(loaded.find("w")->values(), std::array{1, 2, 3, 4, 5, 6}));
  CHECK(loaded.find("empty")->shape() == Shape{0, 2});
  CHECK(loaded.find("other") == nullptr);
  CHECK(saved(loaded) == bytes);
}

TEST_CASE("every flipped bit and every cut is refused") {
  const std::string bytes = saved({.tensors = {{"w", Tensor::of({2}, {1, 2})}}});
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    CHECK_THROWS_AS(parse_safetensors(bytes.substr(0, i), "cut"), InputError);
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = bytes;
      damaged[i] = static_cast<char>(damaged[i] ^ (1 << bit));
      CHECK_THROWS_AS(parse_safetensors(damaged, "flipped"), InputError);
    }
  }
}

TEST_CASE("another tool's file is converted") {
  const TensorFile file =
      parse_foreign(R"({"__metadata__":{"checksum":"theirs"},)"
                    R"("b":{"dtype":"BF16","shape":[1],"data_offsets":[6,8]},)"
                    R"("h":{"dtype":"F16","shape":[3],"data_offsets":[0,6]},)"
                    R"("i":{"dtype":"U8","shape":[1],"data_offsets":[8,9]},)"
                    R"("d":{"dtype":"F64","shape":[],"data_offsets":[9,17]}})",
                    "\x00\xC1\x01\x00\x00\x7C\xC0\x3F\x09\0\0\0\0\0\0\xD0\x3F"s);
  CHECK(std::ranges::equal(file.find("h")->values(), std::array{-2.5F, 0x1p-24F, HUGE_VALF}));
  CHECK((*file.find("b"))[0] == 1.5F);
  CHECK((*file.find("d"))[0] == 0.25F);
  CHECK(file.skipped.at("i") == "U8");
  CHECK(file.metadata.at("checksum") == "theirs");
  CHECK_FALSE(file.checksummed);
}

TEST_CASE("shapes and offsets must fit the data") {
  const auto refusal = [](const std::string& fields) {
    return error_of([&] { parse_foreign(R"({"w":{"dtype":"F32",)" + fields + "}}", "1234"); });
  };
  check_mentions(refusal(R"("shape":[2],"data_offsets":[0,8])"), {"foreign", "cut short"});
  check_mentions(refusal(R"("shape":[2],"data_offsets":[0,4])"), {"'w' has 4 bytes"});
  check_mentions(refusal(R"("shape":[0],"data_offsets":[4,4])"), {"gap"});
  check_mentions(refusal(R"("shape":[-1],"data_offsets":[0,4])"), {"negative"});
  check_mentions(refusal(R"("shape":[4611686018427387905],"data_offsets":[0,4])"), {"too large"});
}

}  // namespace descent::test
