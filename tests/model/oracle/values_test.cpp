#include <chrono>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <skeg/model/error.hpp>
#include <skeg/model/quantity.hpp>
#include <skeg/model/time.hpp>
#include <skeg/testing/cluster.hpp>

#include "support/text/base64.hpp"
#include "testing/control_plane.hpp"

namespace skeg {
namespace {

using namespace std::chrono_literals;

// What the API server makes of an object. Null if it cannot decode it.
Json stored(const std::string& group_path, const std::string& plural, Json object) {
  object["metadata"]["generateName"] = "sample-";
  const auto reply = detail::ControlPlane::of(testing::shared_cluster())
                         .call("POST", group_path + "/namespaces/default/" + plural, object);
  EXPECT_TRUE(reply.status == 201 || reply.status == 400) << reply.body;
  return reply.status == 201 ? Json::parse(reply.body) : Json();
}

// A volume's size limit is a quantity that no defaulting rounds.
std::vector<std::string> stored_quantities(const std::vector<std::string>& texts) {
  Json object = R"({"template": {"spec": {"containers": [{"name": "a", "image": "a"}]}}})"_json;
  const auto volumes = "/template/spec/volumes"_json_pointer;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    object[volumes].push_back({{"name", "v" + std::to_string(i)}, {"emptyDir", {{"sizeLimit", texts[i]}}}});
  }
  std::vector<std::string> results;
  if (const Json reply = stored("/api/v1", "podtemplates", object); !reply.is_null()) {
    for (const Json& volume : reply.at(volumes)) results.push_back(volume.at("emptyDir").at("sizeLimit"));
  }
  return results;
}

TEST(QuantityOracle, TextIsWhatTheApiServerWrites) {
  std::vector<std::string> texts;
  for (const std::string number : {"0", "1", "+2", "007", "1.", ".5", "1.5", "0.001", "1.500", "12.345", "100", "999",
                                   "1000", "1024", "1953.125", "0.9765625", "0.0000000001", "1.0000000001"}) {
    for (const char* suffix : {"",   "n",  "u",  "m",  "k",  "M",  "G",  "T",   "P",   "Ki",   "Mi",
                               "Gi", "Ti", "Pi", "Ei", "e0", "e1", "E3", "e+5", "e-2", "e-10", "e30"}) {
      texts.push_back(number + suffix);
    }
  }
  texts.insert(texts.end(), {"1E", "999E", "9223372036854775808", "1048576Ki", " 1Gi "});
  std::vector<std::string> ours;
  ours.reserve(texts.size());
  for (const std::string& text : texts) ours.push_back(Quantity{text}.str());

  EXPECT_EQ(stored_quantities(ours), ours);
  const auto theirs = stored_quantities(texts);
  ASSERT_EQ(theirs.size(), texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    // The server echoes some spellings that are nearly canonical, such as "+2" and "1.500".
    if (theirs[i] != texts[i]) {
      EXPECT_EQ(ours[i], theirs[i]) << texts[i];
    }
  }
}

TEST(QuantityOracle, WhatTheApiServerRefusesIsRefused) {
  for (const char* text : {"1K", "1mi", "1 Gi", "1e", "1e1.5", "1Gi1"}) {
    EXPECT_TRUE(stored_quantities({text}).empty()) << text;
    EXPECT_THROW(Quantity{text}, ParseError) << text;
  }
}

TEST(TimeOracle, LeasesKeepAnyClockReading) {
  const std::chrono::sys_seconds second{1'700'000'000s};
  for (const std::chrono::nanoseconds fraction : {0ns, 120'000'000ns, 123'456'789ns}) {
    const std::string text = MicroTime{second + fraction}.str();
    Json lease = stored("/apis/coordination.k8s.io/v1", "leases", {{"spec", {{"renewTime", text}}}});
    EXPECT_EQ(lease["spec"]["renewTime"], text);
  }
}

TEST(TimeOracle, OffsetsAndFractionsReadAsOnTheApiServer) {
  for (const char* text : {"2024-03-01T01:30:00.999+05:30", "1969-12-31T23:59:59.5Z", "9999-12-31T00:00:00-08:00"}) {
    Json event = stored("/api/v1", "events", {{"lastTimestamp", text}});
    EXPECT_EQ(event["lastTimestamp"], Time::parse(text).str());
  }
}

TEST(Base64Oracle, DecodesAsTheApiServerDoes) {
  for (const char* text : {"c2\r\ntlZw=\n=\n", "cx==", "+//+", "cw", "c2 tl", "-__-", "cw==cw=="}) {
    Json secret = stored("/api/v1", "secrets", {{"data", {{"key", text}}}});
    const auto bytes = detail::base64_decode(text);
    EXPECT_EQ(secret["data"]["key"], bytes ? Json(detail::base64_encode(*bytes)) : Json()) << text;
  }
}

}  // namespace
}  // namespace skeg
