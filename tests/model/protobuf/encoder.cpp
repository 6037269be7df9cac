#include "encoder.hpp"

#include <bit>
#include <chrono>
#include <ranges>

#include <skeg/model/codec.hpp>

#include "model/types/access.hpp"
#include "support/protobuf_wire.hpp"

namespace skeg::test {
namespace {

using namespace detail;

std::string double_field(std::uint32_t number, double value) {
  std::string out;
  protobuf::append_varint(out, number << 3U | 1U);
  for (unsigned shift = 0; shift < 64; shift += 8)
    out += static_cast<char>(std::bit_cast<std::uint64_t>(value) >> shift);
  return out;
}

template <class Moment>
std::string time_message(const Moment& moment) {
  if (moment.empty()) return {};
  const auto whole = std::chrono::floor<std::chrono::seconds>(moment.point());
  return varint_field(1, whole.time_since_epoch().count()) +
         varint_field(2, std::chrono::nanoseconds{moment.point() - whole}.count());
}

std::string json_message(const Type& owner, Wire wire, const Json& tree) {
  const auto schema = [&](const Json& of) {
    Value value{owner};
    decode_tree(owner, of, value.get());
    return to_protobuf(owner, value.get());
  };
  if (wire == Wire::raw_json) return bytes_field(1, tree.dump());
  if (wire == Wire::schema_or_bool) {
    return varint_field(1, tree != false) + (tree.is_object() ? bytes_field(2, schema(tree)) : "");
  }
  if (tree.is_object()) return bytes_field(1, schema(tree));
  std::string out;
  for (const Json& item : tree) out += bytes_field(2, item.is_string() ? item.get<std::string>() : schema(item));
  return out;
}

std::string fields_of(const Type& owner, std::uint32_t number, Wire wire, const Type& type, const void* value) {
  std::string out;
  const auto append_item = [&](std::string_view key, const void* item) {
    if (type.shape == Shape::map) {
      out += bytes_field(number, bytes_field(1, key) + fields_of(owner, 2, wire, *type.element, item));
    } else {
      out += fields_of(owner, number, wire, *type.element, item);
    }
  };
  switch (type.shape) {
    case Shape::structure:
      return bytes_field(number, to_protobuf(type, value));
    case Shape::list:
      if (wire == Wire::wrapped_list) return bytes_field(number, fields_of(owner, 1, Wire::plain, type, value));
      [[fallthrough]];
    case Shape::optional:
    case Shape::map:
      for_each_item(type, value, append_item);
      return out;
    case Shape::boolean:
      return varint_field(number, value_as<bool>(value));
    case Shape::signed_integer:
      return varint_field(number, load_integer(type, value));
    case Shape::floating:
      return double_field(number, value_as<double>(value));
    case Shape::bytes:
      return bytes_field(number, value_as<Bytes>(value).str());
    case Shape::time:
      return bytes_field(number, time_message(value_as<Time>(value)));
    case Shape::micro_time:
      return bytes_field(number, time_message(value_as<MicroTime>(value)));
    case Shape::quantity: {
      const auto& quantity = value_as<Quantity>(value);
      return quantity.empty() ? "" : bytes_field(number, bytes_field(1, quantity.str()));
    }
    case Shape::int_or_string: {
      const auto& either = value_as<IntOrString>(value);
      if (either.empty()) return "";
      return bytes_field(number, varint_field(1, !either.number()) + varint_field(2, either.number().value_or(0)) +
                                     bytes_field(3, either.number() ? "" : either.str()));
    }
    case Shape::json:
      return value_as<Json>(value).is_null() ? ""
                                             : bytes_field(number, json_message(owner, wire, value_as<Json>(value)));
    default:
      return bytes_field(number, value_as<std::string>(value));
  }
}

}  // namespace

std::string varint_field(std::uint32_t number, std::int64_t value) {
  std::string out;
  protobuf::append_varint(out, std::uint64_t{number} << 3U);
  protobuf::append_varint(out, static_cast<std::uint64_t>(value));
  return out;
}

std::string bytes_field(std::uint32_t number, std::string_view payload) {
  std::string out;
  protobuf::append_bytes(out, number, payload);
  return out;
}

std::string to_protobuf(const Type& type, const void* value) {
  std::string message;
  for (const Field& field : type.table.fields) {
    std::string encoded = fields_of(type, field.number, field.wire, *field.type, field.in(value));
    if (encoded.empty() && field.zero_is_unset) encoded = varint_field(field.number, 0);
    for (const std::uint16_t outer : field.inside | std::views::reverse) {
      if (outer != 0) encoded = bytes_field(outer, encoded);
    }
    message += encoded;
  }
  return message;
}

}  // namespace skeg::test
