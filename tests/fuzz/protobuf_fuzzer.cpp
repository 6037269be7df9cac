#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <skeg/k8s/apiextensions/v1.hpp>
#include <skeg/k8s/certificates/v1.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/model/codec.hpp>

#include "model/protobuf/envelope.hpp"
#include "model/types/stored.hpp"

namespace {

using namespace skeg;
using namespace skeg::detail;

/// Whatever decodes must also come back from JSON unchanged.
void check_decoding(const Type& type, std::string_view message) {
  Value value{type};
  decode_bytes(type, Format::protobuf, message, value.get());
  Value copy{type};
  try {
    decode_bytes(type, Format::json, encode_text(type, value.get()), copy.get());
  } catch (const UsageError&) {
    return;  // JSON counts lists and maps as levels too, so it meets the limit of nesting first.
  } catch (const ParseError&) {
    std::abort();
  }
  if (!equal_values(type, value.get(), copy.get())) std::abort();
}

void check_stripping(std::string_view object) {
  const std::string stripped = strip_managed_fields(Format::protobuf, object);
  if (stripped.size() > object.size()) std::abort();
  if (read_metadata(Format::protobuf, object) != read_metadata(Format::protobuf, stripped)) std::abort();
}

void read_stream(std::string_view stream) {
  while (const auto frame = protobuf::take_frame(stream)) protobuf::read_event(*frame);
}

void check(std::uint8_t choice, std::string_view bytes) {
  // Between them, these types have every shape and every encoding.
  const Type* const types[] = {&type_of<k8s::core::v1::Pod>(),
                               &type_of<k8s::core::v1::Container>(),
                               &type_of<k8s::core::v1::Event>(),
                               &type_of<k8s::certificates::v1::CertificateSigningRequestSpec>(),
                               &type_of<Status>(),
                               &type_of<k8s::apiextensions::v1::JSONSchemaProps>()};
  switch (choice % 10) {
    case 6:
      return check_stripping(bytes);
    case 7:
      return read_stream(bytes);
    case 8:
      return static_cast<void>(protobuf::unwrap(bytes));
    case 9:
      return static_cast<void>(protobuf::split_list(bytes));
    default:
      return check_decoding(*types[choice % 10], bytes);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  try {
    check(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  } catch (const ParseError&) {
    return 0;
  }
  return 0;
}
