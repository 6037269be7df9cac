#include "generator/descriptors.hpp"

#define ZLIB_CONST
#include <algorithm>
#include <limits>

#include <zlib.h>

#include <skeg/model/error.hpp>

#include "support/protobuf_wire.hpp"

namespace skeg::generator {
namespace {

using detail::protobuf::WireField;
using detail::protobuf::WireReader;

// Field numbers of google/protobuf/descriptor.proto and gogo.proto, by message.
enum FileField { file_package = 2, file_message = 4 };
enum MessageField { message_name = 1, message_field = 2 };
enum FieldField { field_name = 1, field_number = 3, field_label = 4, field_type_name = 6, field_options = 8 };
enum OptionField { option_nullable = 65001 };
constexpr std::uint64_t label_repeated = 3;

constexpr std::string_view gzip_magic = "\x1f\x8b\x08";
constexpr std::size_t max_descriptor_bytes = std::size_t{4} << 20U;

/// The content of the gzip stream at the start of `bytes`, in `buffer`. Empty if there is none, or it is too large.
std::string_view gunzip(std::string_view bytes, std::string& buffer) {
  constexpr int gzip_window = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw Error("zlib could not start");
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(std::min<std::size_t>(bytes.size(), std::numeric_limits<uInt>::max()));
  stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
  stream.avail_out = static_cast<uInt>(buffer.size());
  const bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
  const std::size_t size = whole ? stream.total_out : 0;
  inflateEnd(&stream);
  return {buffer.data(), size};
}

bool is_nullable(std::string_view options) {
  for (WireReader in{options}; in.next();) {
    if (in.field().number == option_nullable) return in.field().varint() != 0;
  }
  return true;
}

ProtoField read_field(std::string_view descriptor) {
  ProtoField result;
  for (WireReader in{descriptor}; in.next();) {
    const WireField& field = in.field();
    if (field.number == field_name) result.name = field.bytes();
    if (field.number == field_number) result.number = static_cast<std::uint32_t>(field.varint());
    if (field.number == field_label) result.repeated = field.varint() == label_repeated;
    if (field.number == field_type_name) result.message = field.bytes();
    if (field.number == field_options) result.nullable = is_nullable(field.bytes());
  }
  return result;
}

// Nested messages are left out: Kubernetes has them only as the entries of maps.
ProtoMessages read_file(std::string_view descriptor) {
  ProtoMessages messages;
  const std::string package{detail::protobuf::find_bytes(descriptor, file_package)};
  if (!package.starts_with("k8s.io.")) return messages;
  for (WireReader file{descriptor}; file.next();) {
    if (file.field().number != file_message) continue;
    const std::string_view message = file.field().bytes();
    auto& fields = messages["." + package + "." + std::string(detail::protobuf::find_bytes(message, message_name))];
    for (WireReader in{message}; in.next();) {
      if (in.field().number == message_field) fields.push_back(read_field(in.field().bytes()));
    }
  }
  return messages;
}

}  // namespace

ProtoMessages scan_descriptors(std::string_view program) {
  ProtoMessages messages;
  std::string buffer(max_descriptor_bytes, '\0');
  for (auto at = program.find(gzip_magic); at != std::string_view::npos; at = program.find(gzip_magic, at + 1)) {
    try {
      messages.merge(read_file(gunzip(program.substr(at), buffer)));
    } catch (const ParseError&) {
      continue;  // A program embeds other gzipped things too.
    }
  }
  return messages;
}

}  // namespace skeg::generator
