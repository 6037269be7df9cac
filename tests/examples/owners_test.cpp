#include <filesystem>
#include <fstream>
#include <map>

#include <skeg/control/sha256.hpp>
#include <skeg/k8s/apps/v1.hpp>
#include <skeg/k8s/core/v1.hpp>

#include "example.hpp"
#include "support/system/files.hpp"
#include "support/system/scratch_folder.hpp"

namespace skeg::test {
namespace {

using k8s::apps::v1::Deployment;
using k8s::core::v1::ConfigMap;
using k8s::core::v1::Namespace;
using k8s::core::v1::Secret;
using k8s::core::v1::Service;

class WebsiteOperator : public Example {
 protected:
  WebsiteOperator() : Example("website-operator", "Website") {}

  void put_theme(const std::string& page) const {
    admin.apply(ConfigMap{.metadata = {.name = "theme"}, .data = {{"index.html", page}}});
  }

  /// What the operator has written in this namespace, by its token. Each start has a token of its own.
  std::map<std::string, std::vector<std::string>> operator_writes() const {
    std::map<std::string, std::vector<std::string>> writes;
    for (const Json& event : example_cluster().audited_writes()) {
      const auto uri = event.at("requestURI").get<std::string>();
      if (!event["user"].value("username", "").ends_with(":website-operator") || uri.find(home) == std::string::npos ||
          uri.find("dryRun=") != std::string::npos) {
        continue;
      }
      writes[event["user"].at("extra").at("authentication.kubernetes.io/credential-id").at(0)].push_back(uri);
    }
    return writes;
  }
};

TEST_F(WebsiteOperator, WaitsForItsThemeRollsWithItPrunesAndLeavesNothing) {
  start();
  put("shop", {{"host", "shop.example"}, {"theme", "theme"}, {"replicas", 2}});
  ASSERT_TRUE(eventually([&] { return status("shop").dump().find("ThemeMissing") != std::string::npos; }));
  put_theme("first");
  ASSERT_TRUE(becomes_ready("shop"));
  EXPECT_EQ(status("shop")["url"], "https://shop.example");
  EXPECT_EQ(admin.get<Deployment>("shop")->status.readyReplicas, 2);
  ASSERT_TRUE(admin.get<Service>("shop"));

  const auto before = admin.get<Deployment>("shop")->spec.template_;
  put_theme("second");
  EXPECT_TRUE(eventually([&] { return admin.get<Deployment>("shop")->spec.template_ != before; }));

  put("shop", {{"host", "shop.example"}, {"theme", "theme"}, {"replicas", 0}, {"expose", false}});
  ASSERT_TRUE(becomes_ready("shop"));
  EXPECT_FALSE(admin.get<Service>("shop"));
  EXPECT_FALSE(status("shop").contains("url"));

  objects().remove("shop");
  EXPECT_TRUE(eventually([&] { return !admin.get<Deployment>("shop"); }));
}

TEST_F(WebsiteOperator, ARestartOverSettledWebsitesSendsNoWrite) {
  // One installation, as another would have another key for fingerprints.
  const Installation installed =
      install(example_cluster(), program_path("website-operator"), {"--watch-namespace=" + home});
  process = test::start(example_cluster(), installed);
  put_theme("page");
  for (const char* name : {"a", "b", "c"}) put(name, {{"host", "h"}, {"theme", "theme"}});
  for (const char* name : {"a", "b", "c"}) ASSERT_TRUE(becomes_ready(name));
  stop();
  ASSERT_TRUE(eventually([&] { return !operator_writes().empty(); }));
  const std::string first_token = operator_writes().begin()->first;

  process = test::start(example_cluster(), installed, {"--workers=1", "--log-level=debug"});
  for (const std::string name : {"a", "b", "c"}) ASSERT_TRUE(process->wait_for_output("object=" + home + "/" + name));
  // The one worker gets to this only after those passes, and the server logs a write after it has replied.
  put("last", {{"host", "h"}, {"theme", "theme"}});
  std::vector<std::string> later;
  ASSERT_TRUE(eventually([&] {
    for (const auto& [token, writes] : operator_writes()) {
      if (token != first_token) later = writes;
    }
    return ::testing::Value(later, ::testing::Contains(HasSubstr("/websites/last/status")));
  }));
  EXPECT_THAT(later, ::testing::Each(HasSubstr("/last")));
}

class WidgetOperator : public Example {
 protected:
  WidgetOperator() : Example("widget-operator", "Widget") {}
};

TEST_F(WidgetOperator, KeepsOneConfigMap) {
  start();
  put("w", {{"message", "hello"}, {"replicas", 3}});
  ASSERT_TRUE(becomes_ready("w"));
  EXPECT_EQ(status("w"), (Json{{"ready", true}, {"observedGeneration", 1}}));
  EXPECT_EQ(admin.get<ConfigMap>("w")->data, (Labels{{"message", "hello"}, {"replicas", "3"}}));
}

class BucketOperator : public Example {
 protected:
  BucketOperator() : Example("bucket-operator", "Bucket") {}

  void name_storage(const std::string& name, const std::string& id) const {
    objects().patch(name, Patch::merge({{"status", {{"id", id}}}}), {.subresource = "status"});
  }

  bool is_refused(const std::string& name) const {
    return eventually([&] { return status(name).dump().find("ForeignStorage") != std::string::npos; });
  }

  void remove(const std::string& name) const {
    objects().remove(name);
    objects().wait_for_removal(name);
  }
};

TEST_F(BucketOperator, KeepsItsPasswordAndCleansUpEvenIfDeletedWhileItWasDown) {
  const detail::ScratchFolder root;
  const testing::ProcessOptions options{.env = {{"BUCKET_ROOT", root.path().string()}}};
  start(options);
  put("b", {{"quotaGiB", 1}});
  ASSERT_TRUE(becomes_ready("b"));
  const std::filesystem::path bucket = root.path() / status("b")["id"].get<std::string>();
  const std::string password = admin.get<Secret>("b-password")->data["password"].str();
  EXPECT_EQ(password.size(), 32U);
  EXPECT_THAT(process->errors(), ::testing::Not(HasSubstr(password)));

  start(options);
  put("b", {{"quotaGiB", 2}});
  ASSERT_TRUE(becomes_ready("b"));
  EXPECT_EQ(detail::read_file(bucket / "settings", 1), "password=" + password + "\nquota=2\n");

  stop();
  objects().remove("b");
  start(options);
  objects().wait_for_removal("b");
  EXPECT_FALSE(std::filesystem::exists(bucket));
  EXPECT_TRUE(eventually([&] { return !admin.get<Secret>("b-password"); }));
}

TEST_F(BucketOperator, ABucketThatNamesAnothersStorageNeitherChangesNorDestroysIt) {
  const detail::ScratchFolder root;
  start({.env = {{"BUCKET_ROOT", root.path().string()}}});
  for (const char* name : {"victim", "thief"}) {
    put(name, {{"quotaGiB", 1}});
    ASSERT_TRUE(becomes_ready(name));
  }
  const std::string id = status("victim")["id"];
  const auto settings = [&] { return detail::read_file(root.path() / id / "settings", 1); };
  const std::string before = settings();

  name_storage("thief", id);
  put("thief", {{"quotaGiB", 2}});
  EXPECT_TRUE(is_refused("thief"));
  remove("thief");
  EXPECT_EQ(settings(), before);
  remove("victim");
}

TEST_F(BucketOperator, NoBucketTakesTheIdOfOneThatIsYetToCome) {
  const detail::ScratchFolder root;
  put("early", {{"quotaGiB", 1}});
  name_storage("early", Sha256(home + "/late").hex().substr(0, 32));
  start({.env = {{"BUCKET_ROOT", root.path().string()}}});
  EXPECT_TRUE(is_refused("early"));
  put("late", {{"quotaGiB", 1}});
  EXPECT_TRUE(becomes_ready("late"));
  for (const char* name : {"early", "late"}) remove(name);
}

TEST_F(BucketOperator, StorageOfTheFirstReleaseBelongsToTheBucketThatHasItsPassword) {
  const detail::ScratchFolder root;
  const std::string id = "r4nd0mr4nd0m";
  const std::filesystem::path settings = root.path() / id / "settings";
  std::filesystem::create_directory(root.path() / id);
  std::ofstream(settings) << "password=first\n\nquota=1\n";  // As `echo` ends a password.
  for (const char* name : {"thief", "leaver"}) {
    put(name, {{"quotaGiB", 9}});
    name_storage(name, id);
  }
  objects().patch("leaver", Patch::merge({{"metadata", {{"finalizers", {"skeg.example/bucket"}}}}}));
  objects().remove("leaver");
  start({.env = {{"BUCKET_ROOT", root.path().string()}}});
  objects().wait_for_removal("leaver");
  EXPECT_TRUE(process->wait_for_output("the storage " + id + " stays"));
  EXPECT_TRUE(is_refused("thief"));
  ASSERT_EQ(detail::read_file(settings, 1), "password=first\n\nquota=1\n");

  stop();
  put("old", {{"quotaGiB", 2}});
  name_storage("old", id);
  OwnerReference owner{.apiVersion = "skeg.example/v1", .kind = "Bucket"};
  owner.name = "old";
  owner.uid = objects().get("old")->metadata.uid;
  owner.controller = true;
  admin.create(
      Secret{.metadata = {.name = "old-password", .ownerReferences = {owner}}, .data = {{"password", "first\n"}}});
  start({.env = {{"BUCKET_ROOT", root.path().string()}}});
  ASSERT_TRUE(eventually([&] { return detail::read_file(settings, 1) == "password=first\n\nquota=2\n"; }));
  admin.patch<Secret>("old-password", Patch::merge({{"stringData", {{"password", "second"}}}}));
  EXPECT_TRUE(eventually([&] { return detail::read_file(settings, 1) == "password=second\nquota=2\n"; }));
  remove("thief");
  EXPECT_TRUE(std::filesystem::exists(settings));
  remove("old");
  EXPECT_FALSE(std::filesystem::exists(root.path() / id));
}

class WebhookExample : public Example {
 protected:
  WebhookExample() : Example("webhook-operator") {}
};

TEST_F(WebhookExample, MakesItsCertificateAndPublishesItWithOnlyItsOwnRights) {
  start({}, true);
  const auto is_published = [&](const std::string& object, const std::string& path) {
    return eventually(
        [&] { return !example_cluster().kubectl({"get", object, "-o", "jsonpath={" + path + ".caBundle}"}).empty(); });
  };
  EXPECT_TRUE(is_published("mutatingwebhookconfiguration/webhook-operator", ".webhooks[0].clientConfig"));
  EXPECT_TRUE(is_published("validatingwebhookconfiguration/webhook-operator", ".webhooks[0].clientConfig"));
  EXPECT_TRUE(is_published("crd/backups.skeg.example", ".spec.conversion.webhook.clientConfig"));
}

class SecretMirror : public Example {
 protected:
  SecretMirror() : Example("secret-mirror") {}

  void label(const std::string& namespace_, const Json& team) const {
    admin.patch<Namespace>(namespace_, Patch::merge({{"metadata", {{"labels", {{"team", team}}}}}}));
  }

  std::string make_receiver(const std::string& sources) const {
    std::string name = example_cluster().make_namespace();
    admin.patch<Namespace>(name,
                           Patch::merge({{"metadata", {{"annotations", {{"skeg.example/mirror-from", sources}}}}}}));
    return name;
  }

  void put_source(const std::string& value, bool mirrored = true) const {
    Secret source{.metadata = {.name = "registry"}, .data = {{"token", value}}};
    if (mirrored) source.metadata.annotations["skeg.example/mirror-to"] = "team=" + home;
    admin.apply(source);
  }

  bool holds(const std::string& namespace_, const std::string& value) const {
    return eventually([&] {
      auto copy = admin.get<Secret>({namespace_, "registry"});
      return (copy ? copy->data["token"].str() : "absent") == value;
    });
  }
};

TEST_F(SecretMirror, WritesOnlyWhereTheNamespaceAgrees) {
  const std::string willing = make_receiver(home);
  const std::string lookalike = make_receiver(home + "x");
  example_cluster().kubectl({"-n", home, "create", "role", "secrets", "--verb=create", "--resource=secrets"});
  example_cluster().kubectl({"-n", home, "create", "rolebinding", "secrets", "--role=secrets", "--user=mallory"});
  const Client mallory = Client(example_cluster().user("mallory")).in(home);
  const Secret source{
      .metadata = {.name = "registry", .annotations = {{"skeg.example/mirror-to", "kubernetes.io/metadata.name"}}},
      .data = {{"token", "one"}}};
  ASSERT_TRUE(eventually([&] { return !mallory.create(source).metadata.uid.empty(); }));
  start({}, true);
  ASSERT_TRUE(holds(willing, "one"));
  // A pass has gone through every namespace once the next has begun.
  admin.patch<Secret>("registry", Patch::merge({{"stringData", {{"token", "two"}}}}));
  ASSERT_TRUE(holds(willing, "two"));
  EXPECT_FALSE(admin.get<Secret>({"kube-system", "registry"}));
  EXPECT_FALSE(admin.get<Secret>({lookalike, "registry"}));
  admin.remove<Secret>("registry");
  admin.wait_for_removal<Secret>("registry");
}

TEST_F(SecretMirror, FollowsTheSecretAndTheNamespacesAndTakesNothingOver) {
  const std::string first = make_receiver(home);
  const std::string late = make_receiver("other," + home);
  const std::string taken = make_receiver(home);
  admin.in(taken).create(Secret{.metadata = {.name = "registry"}, .data = {{"token", "theirs"}}});
  label(first, home);
  label(taken, home);
  start({}, true);
  put_source("one");
  ASSERT_TRUE(holds(first, "one"));
  label(late, home);
  put_source("two");
  ASSERT_TRUE(holds(first, "two") && holds(late, "two"));

  label(first, nullptr);
  ASSERT_TRUE(holds(first, "absent")) << "a namespace that leaves loses its copy";
  put_source("two", false);
  ASSERT_TRUE(holds(late, "absent"));
  EXPECT_TRUE(eventually([&] { return admin.get<Secret>("registry")->metadata.finalizers.empty(); }));

  put_source("three");
  ASSERT_TRUE(holds(late, "three"));
  admin.remove<Secret>("registry");
  admin.wait_for_removal<Secret>("registry");
  EXPECT_FALSE(admin.get<Secret>({late, "registry"}));
  EXPECT_TRUE(holds(taken, "theirs"));
}

}  // namespace
}  // namespace skeg::test
