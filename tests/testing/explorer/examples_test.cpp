// All that the examples include comes first, so that each can then be included in a namespace, `main` and all.
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

#include <skeg/control/sha256.hpp>
#include <skeg/k8s/apps/v1.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/model/crd.hpp>
#include <skeg/skeg.hpp>
#include <skeg/testing/explorer.hpp>

#include "support/system/scratch_folder.hpp"

// NOLINTBEGIN(bugprone-suspicious-include)
namespace bucket {
#include "../../../examples/bucket-operator/main.cpp"
}
namespace document {
#include "../../../examples/document-operator/main.cpp"
}
namespace mirror {
#include "../../../examples/secret-mirror/main.cpp"
}
namespace website {
#include "../../../examples/website-operator/main.cpp"
}
namespace widget {
#include "../../../examples/widget-operator/main.cpp"
}
// NOLINTEND(bugprone-suspicious-include)

namespace skeg::test {
namespace {

using bucket::Bucket;
using document::Document;
using k8s::apps::v1::Deployment;
using k8s::core::v1::ConfigMap;
using k8s::core::v1::Namespace;
using k8s::core::v1::Secret;
using k8s::core::v1::Service;
using testing::Exploration;
using testing::explore;
using website::Website;
using widget::Widget;

template <class T>
auto patching(const Key& key, const char* changes) {
  return [=](const Client& client) { client.patch<T>(key, Patch::merge(Json::parse(changes))); };
}

template <class T>
auto removing(const Key& key) {
  return [=](const Client& client) { client.remove<T>(key); };
}

template <class T>
auto exists(const Key& key, bool wanted = true) {
  return [=](const Client& client) { return client.get<T>(key).has_value() == wanted; };
}

template <class T>
auto is_gone(const Key& key) {
  return exists<T>(std::move(key), false);
}

template <class T>
auto is_ready(const Key& key) {
  return [=](const Client& client) { return client.get<T>(key).value().status.conditions.is_true("Ready"); };
}

void expect_passed(const Exploration& found) {
  EXPECT_TRUE(found.passed());
  std::cout << found.report();
}

std::vector<testing::AnyObject> site_and_theme() {
  return {Website{.metadata = {.name = "shop"}, .spec = {.host = "shop.example", .theme = "theme"}},
          ConfigMap{.metadata = {.name = "theme"}, .data = {{"index.html", "Hello"}}}};
}

TEST(ExploringExamples, Widget) {
  expect_passed(
      explore(widget::make_operator, {{.create = {Widget{.metadata = {.name = "a"}}}, .until = exists<ConfigMap>("a")},
                                      {.change = patching<Widget>("a", R"({"spec": {"message": "hello"}})")},
                                      {.change = removing<ConfigMap>("a"), .until = exists<ConfigMap>("a")},
                                      {.change = removing<Widget>("a"), .until = is_gone<ConfigMap>("a")}}));
}

TEST(ExploringExamples, Document) {
  const auto titled = [](const char* name) { return Document{.metadata = {.name = name}, .spec = {.title = name}}; };
  expect_passed(explore(document::make_operator,
                        {{.create = {titled("a"), titled("illegal")}, .until = is_ready<Document>("a")},
                         {.change = patching<Document>("a", R"({"spec": {"hide": true}})")},
                         {.change = removing<Document>("a"), .until = is_gone<Document>("a")}},
                        {.horizon = std::chrono::milliseconds{50}}));  // "illegal" is retried for ever.
}

TEST(ExploringExamples, Website) {
  const auto roll_out = [](const Client& client) {
    Json status = Json::parse(R"({"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
        "conditions": [{"type": "Available", "status": "True"},
                       {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]})");
    status["observedGeneration"] = encode(client.get<Deployment>("shop").value())["metadata"]["generation"];
    client.patch<Deployment>("shop", Patch::merge({{"status", status}}), {.subresource = "status"});
  };
  expect_passed(
      explore(website::make_operator,
              {{.name = "create", .create = site_and_theme(), .until = exists<Service>("shop")},
               {.name = "roll out", .change = roll_out, .until = is_ready<Website>("shop")},
               {.name = "hide",
                .change = patching<Website>("shop", R"({"spec": {"expose": false}})"),
                .until = is_gone<Service>("shop")},
               {.name = "new theme", .change = patching<ConfigMap>("theme", R"({"data": {"index.html": "Bye"}})")},
               {.name = "delete", .change = removing<Website>("shop"), .until = is_gone<Deployment>("shop")}}));
}

TEST(ExploringExamples, WebsiteBesideTheRealDeploymentController) {
  testing::Cluster cluster({.crds = {crd_of<Website>()}, .kubelet = testing::KubeletOptions{}});
  expect_passed(explore(website::make_operator, {{.create = site_and_theme(), .until = is_ready<Website>("shop")}},
                        {.replay = "1:crash-after:apply-deployments.apps:1", .cluster = &cluster}));
}

TEST(ExploringExamples, Bucket) {
  const detail::ScratchFolder scratch;
  const bucket::Storage storage{.root = scratch.path() / "buckets"};
  const auto reset = [&] {
    std::filesystem::remove_all(storage.root);
    std::filesystem::create_directory(storage.root);
  };
  const auto buckets = [&] {
    Json all = Json::object();
    for (const auto& folder : std::filesystem::directory_iterator(storage.root)) {
      std::ifstream settings(folder.path() / "settings");
      for (std::string name, value; std::getline(settings, name, '=') && std::getline(settings, value);) {
        all[folder.path().filename().string()][name] = value;
      }
    }
    return all;
  };
  const Exploration found =
      explore([&] { return bucket::make_operator(storage); },
              {{.create = {Bucket{.metadata = {.name = "a"}}}, .until = is_ready<Bucket>("a")},
               {.change = patching<Bucket>("a", R"({"spec": {"quotaGiB": 5}})")},
               {.change = removing<Bucket>("a"), .until = [&](const Client&) { return buckets().empty(); }}},
              {.outside = buckets, .reset = reset});
  expect_passed(found);
  EXPECT_THAT(found.generated, ::testing::ElementsAre("buckets.skeg.example/a/status/id", "outside/*",
                                                      "outside/*/password", "secrets/a-password/data/password"));
}

TEST(ExploringExamples, SecretMirrorAcrossNamespaces) {
  const Secret secret{.metadata = {.name = "registry", .annotations = {{mirror::mirror_to, "team=web"}}},
                      .stringData = {{"token", "one"}}};
  const auto web = [](const char* name) { return Namespace{.metadata = {.name = name, .labels = {{"team", "web"}}}}; };
  const auto agree = [](const Client& client) {
    const Json annotations{{mirror::mirror_from, client.default_namespace()}};
    for (const char* name : {"blog", "shop"}) {
      client.patch<Namespace>(name, Patch::merge({{"metadata", {{"annotations", annotations}}}}));
    }
  };
  expect_passed(explore(mirror::make_operator,
                        {{.create = {secret, web("blog"), web("shop")}},
                         {.change = agree, .until = exists<Secret>({"shop", "registry"})},
                         {.change = patching<Namespace>("shop", R"({"metadata": {"labels": {"team": null}}})"),
                          .until = is_gone<Secret>({"shop", "registry"})},
                         {.change = removing<Secret>("registry"), .until = is_gone<Secret>({"blog", "registry"})}}));
}

}  // namespace
}  // namespace skeg::test
