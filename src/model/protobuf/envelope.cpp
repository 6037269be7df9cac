#include "model/protobuf/envelope.hpp"

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>

#include "support/protobuf_wire.hpp"

namespace skeg::detail::protobuf {
namespace {

constexpr std::string_view magic{"k8s\0", 4};
constexpr std::size_t frame_header_bytes = 4;

// Field numbers, by message.
enum UnknownField { unknown_type_meta = 1, unknown_raw = 2, unknown_content_encoding = 3 };
enum TypeMetaField { type_meta_api_version = 1, type_meta_kind = 2 };
enum ListField { list_metadata = 1, list_items = 2 };
enum ListMetaField { list_meta_resource_version = 2, list_meta_continue = 3 };
enum EventField { event_type = 1, event_object = 2 };
enum RawExtensionField { extension_raw = 1 };

}  // namespace

bool has_envelope(std::string_view body) { return body.starts_with(magic); }

Envelope unwrap(std::string_view body) {
  if (!has_envelope(body)) throw ParseError("malformed protobuf: the Kubernetes prefix is missing");
  body.remove_prefix(magic.size());
  if (!find_bytes(body, unknown_content_encoding).empty()) {
    throw ParseError("the protobuf envelope has a content encoding, which is not supported");
  }
  const std::string_view type = find_bytes(body, unknown_type_meta);
  return {.api_version = find_bytes(type, type_meta_api_version),
          .kind = find_bytes(type, type_meta_kind),
          .message = find_bytes(body, unknown_raw)};
}

List split_list(std::string_view message) {
  List list;
  for (WireReader in{message}; in.next();) {
    const WireField& field = in.field();
    if (field.number == list_items) {
      list.items.push_back(field.bytes());
    } else if (field.number == list_metadata) {
      list.resource_version = find_bytes(field.bytes(), list_meta_resource_version);
      list.continue_token = find_bytes(field.bytes(), list_meta_continue);
    }
  }
  return list;
}

std::optional<std::string_view> take_frame(std::string_view& stream) {
  if (stream.size() < frame_header_bytes) return std::nullopt;
  std::size_t size = 0;
  for (const char byte : stream.substr(0, frame_header_bytes)) size = size << 8U | static_cast<unsigned char>(byte);
  if (size > max_frame_bytes) {
    throw ParseError(format("a watch event of {} bytes is past the limit of {}", size, max_frame_bytes));
  }
  if (stream.size() - frame_header_bytes < size) return std::nullopt;
  const std::string_view frame = stream.substr(frame_header_bytes, size);
  stream.remove_prefix(frame_header_bytes + size);
  return frame;
}

Event read_event(std::string_view frame) {
  return {.type = find_bytes(frame, event_type),
          .object = unwrap(find_bytes(find_bytes(frame, event_object), extension_raw))};
}

}  // namespace skeg::detail::protobuf
