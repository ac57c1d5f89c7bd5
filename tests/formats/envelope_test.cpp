#include "descent/formats/envelope.hpp"

#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("an envelope opens older versions, and refuses newer ones and a lost checksum") {
  const Value content = Value::map({{"step", 3}});
  TensorFile file = Envelope{"descent.thing", 2}.seal(content, {});
  const auto open_as = [&](int version) {
    return Envelope{"descent.thing", version}.open(file, "saved");
  };
  check_mentions(error_of([&] { open_as(2); }), {"saved", "checksum is gone"});

  file.checksummed = true;
  CHECK(open_as(2) == content);
  CHECK(open_as(3) == content);
  check_mentions(error_of([&] { open_as(1); }), {"saved", "version is '2'", "upgrade"});
}

}  // namespace descent::test
