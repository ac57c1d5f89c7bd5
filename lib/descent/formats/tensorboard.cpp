#include "descent/formats/tensorboard.hpp"

#include <protozero/pbf_writer.hpp>

#include <array>
#include <bit>

namespace descent {
namespace {

/// Field numbers of TensorFlow's event.proto and summary.proto.
namespace event_field {
constexpr protozero::pbf_tag_type wall_time = 1;
constexpr protozero::pbf_tag_type step = 2;
constexpr protozero::pbf_tag_type file_version = 3;
constexpr protozero::pbf_tag_type summary = 5;
constexpr protozero::pbf_tag_type session_log = 7;
constexpr protozero::pbf_tag_type session_status = 1;
constexpr protozero::pbf_tag_type summary_value = 1;
constexpr protozero::pbf_tag_type value_tag = 1;
constexpr protozero::pbf_tag_type simple_value = 2;
}  // namespace event_field

/// For CRC-32C, whose polynomial is not zlib's.
constexpr std::array<std::uint32_t, 256> castagnoli_table = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) {
      crc = (crc >> 1U) ^ ((crc & 1U) * 0x82F63B78U);
    }
    table[byte] = crc;
  }
  return table;
}();

std::uint32_t masked_crc(std::string_view bytes) {
  std::uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc = castagnoli_table[(crc ^ static_cast<unsigned char>(byte)) & 0xFFU] ^ (crc >> 8U);
  }
  return std::rotr(~crc, 15) + 0xA282EAD8U;
}

template <std::unsigned_integral Word>
void append_record_word(std::string& bytes, Word word) {
  for (std::size_t byte = 0; byte < sizeof word; ++byte) {
    bytes += static_cast<char>(word >> (8 * byte));
  }
}

/// A TFRecord: the length and the event, each followed by its checksum.
std::string framed_event(const std::string& event) {
  std::string record;
  append_record_word<std::uint64_t>(record, event.size());
  append_record_word(record, masked_crc(record));
  record += event;
  append_record_word(record, masked_crc(event));
  return record;
}

std::string version_event(double wall_time) {
  std::string bytes;
  protozero::pbf_writer event(bytes);
  event.add_double(event_field::wall_time, wall_time);
  event.add_string(event_field::file_version, "brain.Event:2");
  return bytes;
}

std::string restart_event(double wall_time) {
  constexpr std::int32_t started = 1;
  std::string bytes;
  protozero::pbf_writer event(bytes);
  event.add_double(event_field::wall_time, wall_time);
  protozero::pbf_writer(event, event_field::session_log)
      .add_enum(event_field::session_status, started);
  return bytes;
}

}  // namespace

std::string tensorboard_beginning(double wall_time) {
  return framed_event(version_event(wall_time)) + framed_event(restart_event(wall_time));
}

std::string tensorboard_scalars(double wall_time, std::int64_t step,
                                std::span<const TaggedScalar> scalars) {
  std::string bytes;
  protozero::pbf_writer event(bytes);
  event.add_double(event_field::wall_time, wall_time);
  event.add_int64(event_field::step, step);
  protozero::pbf_writer summary(event, event_field::summary);
  for (const auto& [tag, number] : scalars) {
    protozero::pbf_writer value(summary, event_field::summary_value);
    value.add_string(event_field::value_tag, tag.data(), tag.size());
    value.add_float(event_field::simple_value, static_cast<float>(number));
  }
  summary.commit();
  return framed_event(bytes);
}

}  // namespace descent
