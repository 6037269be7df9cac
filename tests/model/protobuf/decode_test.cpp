#include "model/protobuf/decode.hpp"

#include <string>

#include <gmock/gmock.h>

#include <skeg/k8s/apiextensions/v1.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/model/codec.hpp>

#include "builtin_kinds.hpp"
#include "encoder.hpp"
#include "model/json/limits.hpp"
#include "samples.hpp"

namespace skeg::detail::protobuf {
namespace {

using namespace k8s::core::v1;
using k8s::apiextensions::v1::JSONSchemaProps;
using test::bytes_field;
using test::varint_field;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

template <class T>
T read(std::string_view message) {
  T value;
  decode(type_of<T>(), message, &value);
  return value;
}

template <class T>
std::string error_of(std::string_view message) {
  try {
    read<T>(message);
  } catch (const ParseError& error) {
    return error.what();
  }
  return "no error";
}

TEST(ProtobufDecode, GivesBackRandomValuesOfEveryKind) {
  for (const KindInfo* kind : test::builtin_kinds()) {
    for (unsigned seed = 1; seed <= 12; ++seed) {
      Value original{kind->type};
      decode_tree(kind->type, test::sample_of(kind->type, test::Filling::random, seed), original.get());
      Value copy{kind->type};
      decode(kind->type, test::to_protobuf(kind->type, original.get()), copy.get());
      ASSERT_TRUE(equal_values(kind->type, original.get(), copy.get()))
          << kind->resource.kind << ", seed " << seed << ": "
          << Json::diff(encode_tree(kind->type, original.get()), encode_tree(kind->type, copy.get()));
    }
  }
}

TEST(ProtobufDecode, KeepsAZeroOnlyWhereJsonShowsIt) {
  const auto spec = read<PodSpec>(varint_field(4, 0) + varint_field(11, 0));
  EXPECT_EQ(spec.terminationGracePeriodSeconds, 0);
  EXPECT_EQ(spec.hostNetwork, std::nullopt);
}

TEST(ProtobufDecode, TellsAFlattenedMessageFromItsParent) {
  // Field 1 is `name` in a Volume, but `hostPath` in the VolumeSource inside it.
  const auto volume = read<Volume>(bytes_field(1, "scratch") + bytes_field(2, bytes_field(2, "")));
  EXPECT_EQ(volume, (Volume{.name = "scratch", .emptyDir = {}}));
}

TEST(ProtobufDecode, SkipsUnknownFields) {
  const std::string unknown = varint_field(900, 1) + bytes_field(65'537, "would be the name if cut to 16 bits");
  EXPECT_EQ(read<Volume>(bytes_field(1, "v") + unknown + bytes_field(2, unknown)), Volume{.name = "v"});
}

TEST(ProtobufDecode, ReadsPackedAndUnpackedNumbers) {
  EXPECT_THAT(read<PodSecurityContext>(varint_field(4, -1) + bytes_field(4, "\x02\x96\x01")).supplementalGroups,
              ::testing::ElementsAre(-1, 2, 150));
}

TEST(ProtobufDecode, TellsAnUnsetTimeFromTheEpoch) {
  EXPECT_TRUE(read<ObjectMeta>(bytes_field(8, "")).creationTimestamp.empty());
  EXPECT_EQ(read<ObjectMeta>(bytes_field(8, varint_field(1, 0))).creationTimestamp.str(), "1970-01-01T00:00:00Z");
  EXPECT_EQ(error_of<ObjectMeta>(bytes_field(8, varint_field(1, std::int64_t{1} << 62U))),
            "creationTimestamp: the time is out of range");
}

TEST(ProtobufDecode, NamesTheFieldButNeverItsValue) {
  const auto pod_with = [](const std::string& container) {
    return bytes_field(2, bytes_field(2, "") + bytes_field(2, container));
  };
  EXPECT_EQ(error_of<Pod>(pod_with(bytes_field(6, varint_field(3, std::int64_t{1} << 31U)))),
            "spec.containers[1].ports[0].containerPort: the number does not fit 32 bits");
  const std::string limit = bytes_field(1, "cpu") + bytes_field(2, bytes_field(1, "hunter2"));
  EXPECT_THAT(error_of<Pod>(pod_with(bytes_field(8, bytes_field(1, limit)))),
              AllOf(StartsWith("spec.containers[1].resources.limits.cpu: "), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(error_of<Pod>(pod_with("\x0A\x05x")), StartsWith("spec.containers[1]: malformed protobuf"));
}

TEST(ProtobufDecode, RefusesNestingPastTheLimit) {
  const auto nested_items = [](std::size_t depth) {
    std::string message;
    for (; depth > 1; --depth) message = bytes_field(24, bytes_field(1, message));
    return message;
  };
  EXPECT_TRUE(read<JSONSchemaProps>(nested_items(max_typed_depth)).items.contains("items"));
  EXPECT_THAT(error_of<JSONSchemaProps>(nested_items(max_typed_depth + 1)), HasSubstr("nested deeper than 500"));
}

TEST(ProtobufDecode, RefusesAMessagePastTheLimit) {
  EXPECT_THAT(error_of<Pod>(std::string(max_message_bytes + 1, '\0')), HasSubstr("past the limit"));
}

TEST(ProtobufDecode, RefusesASmallMessageThatWouldFillMemory) {
  // Entries with one key all land in one struct, so the test itself stays small.
  const std::string entry = bytes_field(29, "");
  std::string message;
  for (std::size_t made = 0; made <= max_struct_bytes; made += sizeof(JSONSchemaProps)) message += entry;
  EXPECT_THAT(error_of<JSONSchemaProps>(message), HasSubstr("more than 256 MiB"));
}

}  // namespace
}  // namespace skeg::detail::protobuf
