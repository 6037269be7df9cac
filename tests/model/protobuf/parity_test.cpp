// The real server's protobuf and JSON must decode to equal values, for every field of every kind that it stores.
//
// No valid object has all its fields set, so the samples go straight into the test's own etcd. The server then decodes,
// defaults and serves them as it does any other, but does not validate them.

#include <map>
#include <set>
#include <string>

#include <gmock/gmock.h>

#include <skeg/client/client.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/testing/cluster.hpp>

#include "builtin_kinds.hpp"
#include "client/requests/watch_stream.hpp"
#include "encoder.hpp"
#include "model/types/stored.hpp"
#include "samples.hpp"
#include "support/text/base64.hpp"
#include "testing/http_caller.hpp"

namespace skeg::detail {
namespace {

using test::Filling;
using ::testing::IsEmpty;

/// A cluster of its own, which the samples may leave in any state.
class Storage {
 public:
  const Client& client() const { return client_; }

  void put(const Resource& resource, const Key& key, const std::string& bytes) {
    static const std::map<std::string, std::string> irregular{
        {"apiservices", "apiregistration.k8s.io/apiservices"},
        {"customresourcedefinitions", "apiextensions.k8s.io/customresourcedefinitions"},
        {"endpoints", "services/endpoints"},
        {"ingresses", "ingress"},
        {"nodes", "minions"},
        {"replicationcontrollers", "controllers"},
        {"services", "services/specs"}};
    const std::string folder = irregular.contains(resource.plural) ? irregular.at(resource.plural) : resource.plural;
    const std::string path = "/registry/" + folder + "/" + (resource.namespaced ? key.namespace_ + "/" : "") + key.name;
    const Json request{{"key", base64_encode(path)}, {"value", base64_encode(bytes)}};
    const RawReply reply = etcd_.fetch({.method = "POST", .target = "/v3/kv/put", .body = request.dump()});
    if (reply.status != 200) throw Error("etcd refused " + path + ": " + reply.body);
  }

 private:
  std::string etcd_url() const {
    const std::string flags = cluster_.kubectl({"get", "--raw", "/flagz"});
    const std::size_t start = flags.find("http://", flags.find("etcd-servers"));
    return flags.substr(start, flags.find_first_of("]\n", start) - start);
  }

  // The first flag reveals where etcd is. Without the second, an invalid priority level ends the server.
  testing::Cluster cluster_{
      {.api_server_flags = {"--feature-gates=ComponentFlagz=true", "--enable-priority-and-fairness=false"},
       .controller_manager = false}};
  Client client_{cluster_.config()};
  HttpCaller etcd_{etcd_url(), {}};
};

Storage& storage() {
  static Storage shared;
  return shared;
}

struct Encoded {
  Format format{};
  std::string bytes{};

  std::string version() const { return read_metadata(format, bytes).resourceVersion; }
};

Value decoded(const Type& type, const Encoded& object) {
  Value value{type};
  decode_bytes(type, object.format, object.bytes, value.get());
  return value;
}

/// The values in `tree` that are not empty, by their JSON pointer.
Json leaves_of(const Json& tree) {
  Json leaves = tree.flatten();
  for (auto leaf = leaves.begin(); leaf != leaves.end();) {
    leaf = leaf->is_null() || leaf->dump() == R"("")" ? leaves.erase(leaf) : std::next(leaf);
  }
  // These follow from the C++ type.
  for (const std::string object : {"", "/spec/volumeClaimTemplates/0"}) {
    leaves.erase(object + "/apiVersion");
    leaves.erase(object + "/kind");
  }
  return leaves;
}

void expect_parity(const Type& type, const Encoded& json, const Encoded& protobuf) {
  ASSERT_EQ(json.format, Format::json);
  ASSERT_EQ(protobuf.format, Format::protobuf);
  const Value from_json = decoded(type, json);
  const Value from_protobuf = decoded(type, protobuf);
  EXPECT_TRUE(equal_values(type, from_json.get(), from_protobuf.get()))
      << "from JSON to protobuf: "
      << Json::diff(encode_tree(type, from_json.get()), encode_tree(type, from_protobuf.get()));
  EXPECT_EQ(read_metadata(json.format, json.bytes), read_metadata(protobuf.format, protobuf.bytes));
}

/// Reads an object in both formats at one version: the server's own controllers rewrite some samples.
template <class Read>
void expect_parity_of_reads(const Type& type, const Read& read) {
  Encoded json;
  Encoded protobuf;
  ASSERT_TRUE(testing::eventually([&] {
    json = read(false);
    protobuf = read(true);
    return json.version() == protobuf.version();
  }));
  expect_parity(type, json, protobuf);
}

Encoded get(const Resource& resource, const Key& key, bool protobuf) {
  Reply reply = send(storage().client(), {.resource = resource, .key = key, .protobuf = protobuf});
  return {reply.format, std::move(reply.body)};
}

Query query_for(const Resource& resource, const Key& key, bool protobuf) {
  return {.resource = resource,
          .namespace_ = key.namespace_,
          .field_selector = "metadata.name=" + key.name,
          .protobuf = protobuf};
}

Encoded listed(const Query& query) {
  const Page page = list_page(storage().client(), query, 0);
  return {page.format, std::string(page.items.at(0))};
}

Encoded first_added(WatchStream& watch) {
  WatchEvent event = watch.next().value();
  while (event.type != WatchEvent::Type::added) event = watch.next().value();
  return {event.format, std::string(event.object)};
}

std::vector<const KindInfo*> stored_kinds() {
  static const std::set<std::string> computed{"bindings", "componentstatuses", ""};
  auto kinds = test::builtin_kinds();
  std::erase_if(kinds, [](const KindInfo* kind) {
    return computed.contains(kind->resource.plural) || kind->resource.plural.ends_with("reviews");
  });
  return kinds;
}

class Parity : public ::testing::TestWithParam<const KindInfo*> {};

TEST_P(Parity, HoldsForGetListAndWatch) {
  const auto& [resource, type, builtin] = *GetParam();
  unsigned seed = 0;
  for (const Filling filling : {Filling::bare, Filling::hollow, Filling::zeros, Filling::rich, Filling::rich}) {
    // Two versions or groups of a kind share their storage.
    const Key key{resource.namespaced ? "default" : "",
                  "sample-" + std::to_string(++seed) + "." + resource.version + resource.group};
    SCOPED_TRACE(key.name);
    Json object = test::sample_of(type, filling, seed);
    object["apiVersion"] = resource.api_version();
    object["kind"] = resource.kind;
    object["metadata"].update({{"name", key.name}, {"namespace", key.namespace_}, {"resourceVersion", ""}});
    object["metadata"].erase("deletionTimestamp");

    const Query as_json = query_for(resource, key, false);
    const Query as_protobuf = query_for(resource, key, true);
    const WatchParams from_now{.resource_version = list_page(storage().client(), as_protobuf, 0).resource_version,
                               .timeout = testing::default_timeout};
    WatchStream json_watch{storage().client(), as_json, from_now};
    WatchStream protobuf_watch{storage().client(), as_protobuf, from_now};
    storage().put(resource, key, object.dump());

    const Encoded json = first_added(json_watch);
    expect_parity(type, json, first_added(protobuf_watch));
    expect_parity_of_reads(type, [&](bool protobuf) { return get(resource, key, protobuf); });
    expect_parity_of_reads(type, [&](bool protobuf) { return listed(protobuf ? as_protobuf : as_json); });

    const Json kept = encode_tree(type, decoded(type, json).get());
    EXPECT_THAT(Json::diff(leaves_of(parse_json(json.bytes)), leaves_of(kept)), IsEmpty()) << "the type loses data";
  }
}

INSTANTIATE_TEST_SUITE_P(Stored, Parity, ::testing::ValuesIn(stored_kinds()), [](const auto& instance) {
  const Resource& resource = instance.param->resource;
  return resource.group.substr(0, resource.group.find('.')) + resource.version + resource.kind;
});

TEST(BuiltinKinds, AreThoseThatTheServerServes) {
  const auto text = [](const Resource& resource) {
    return Json::array(
               {resource.api_version(), resource.kind, resource.plural, resource.namespaced, resource.has_status})
        .dump();
  };
  std::set<std::string> generated;
  for (const KindInfo* kind : test::builtin_kinds()) {
    if (!kind->resource.plural.empty()) generated.insert(text(kind->resource));
  }
  std::set<std::string> served;
  for (const Resource& resource : storage().client().discover()) served.insert(text(resource));
  EXPECT_THAT(generated, ::testing::ContainerEq(served));
}

TEST(ParityOfText, HoldsForBytesThatAreNotUtf8) {
  using k8s::core::v1::ConfigMap;
  const ConfigMap map{.metadata = {.name = "bytes", .namespace_ = "default"},
                      .data = {{"cut", "a\xE2\x82"}, {"long", "\xC0\x80z"}, {"surrogate", "\xED\xA0\x80"}}};
  const std::string type = test::bytes_field(1, "v1") + test::bytes_field(2, "ConfigMap");
  const Key key{"default", "bytes"};
  storage().put(resource_of<ConfigMap>(), key,
                std::string("k8s\0", 4) + test::bytes_field(1, type) +
                    test::bytes_field(2, test::to_protobuf(type_of<ConfigMap>(), &map)));
  expect_parity_of_reads(type_of<ConfigMap>(),
                         [&](bool protobuf) { return get(resource_of<ConfigMap>(), key, protobuf); });
}

}  // namespace
}  // namespace skeg::detail
