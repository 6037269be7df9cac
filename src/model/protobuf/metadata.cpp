#include "model/protobuf/metadata.hpp"

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>

#include "model/protobuf/decode.hpp"
#include "support/protobuf_wire.hpp"

namespace skeg::detail::protobuf {
namespace {

constexpr std::uint32_t metadata_number = 1;         // In every kind.
constexpr std::uint32_t managed_fields_number = 17;  // In ObjectMeta.

/// Stops there, so that nothing after the metadata matters.
std::optional<WireField> find_metadata(std::string_view object) {
  for (WireReader in{object}; in.next();) {
    if (in.field().number == metadata_number) return in.field();
  }
  return std::nullopt;
}

std::string without_managed_fields(std::string_view metadata) {
  std::string kept;
  kept.reserve(metadata.size());
  for (WireReader in{metadata}; in.next();) {
    if (in.field().number != managed_fields_number) kept += in.field().encoded;
  }
  return kept;
}

}  // namespace

ObjectMeta read_metadata(std::string_view object) {
  ObjectMeta metadata;
  const auto field = find_metadata(object);
  try {
    if (field) decode(ObjectMeta::skeg_type, without_managed_fields(field->bytes()), &metadata);
  } catch (const ParseError& error) {
    throw ParseError(format("metadata: {}", error.what()));
  }
  return metadata;
}

std::string strip_managed_fields(std::string_view object) {
  const auto field = find_metadata(object);
  if (!field) return std::string(object);
  const auto start = static_cast<std::size_t>(field->encoded.data() - object.data());
  const std::string metadata = without_managed_fields(field->bytes());

  // Callers keep the result, so it gets no more room than it needs.
  std::string stripped;
  stripped.reserve(object.size() - field->payload.size() + metadata.size());
  stripped += object.substr(0, start);
  append_bytes(stripped, metadata_number, metadata);
  stripped += object.substr(start + field->encoded.size());
  return stripped;
}

}  // namespace skeg::detail::protobuf
