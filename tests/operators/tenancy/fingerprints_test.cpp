// What rolls the Pods tells nothing about a Secret, and changes only with it.

#include <csignal>

#include <skeg/control/sha256.hpp>

#include "fixture.hpp"

namespace skeg::test {
namespace {

Json secret_with(const std::string& pin) {
  return yaml("{apiVersion: v1, kind: Secret, metadata: {name: pin}, stringData: {pin: '" + pin + "'}}");
}

Json server(const std::string& name) {
  return yaml("{apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + R"(}, spec: {replicas: 0,
      selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {
      containers: [{name: c, image: i, envFrom: [{secretRef: {name: pin}}]}], volumes: [{name: v, secret: {secretName: pin}}]}}}})");
}

Json annotations_in(const Json& deployment) { return value_at(deployment, "spec.template.metadata.annotations"); }

std::string hash_in(const Json& deployment) {
  const Json annotations = annotations_in(deployment);
  return annotations.value("smith.atlassian.com/envRefHash", annotations.value("kudo.dev/dependencies-hash", ""));
}

TEST_P(EitherKind, EqualSecretsGiveEachOwnerAnotherHashWhichFollowsTheValue) {
  deploy(kind);
  grant_to_account("deployer", anything);
  admin.create(decode<Object>(secret_with("123456")));
  for (const char* name : {"victim", "guess"}) {
    admin.create(decode<Object>(holder(kind, name, {server(name)}, "deployer")));
    ASSERT_TRUE(becomes_ready(kind, name));
  }
  const auto hash = [&](const char* name) { return hash_in(live("apps/v1", "Deployment", name)); };
  const std::string first = hash("victim");
  ASSERT_NE(first, "");
  EXPECT_NE(first, hash("guess"));

  const auto run_again = [&](const std::string& mark) {
    const Json spec =
        kind == Holder::instance
            ? Json{{"parameters", {{"A", mark}}}}
            : holder(kind, "victim",
                     {server("victim"), yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: " + mark + "}}")},
                     "deployer")["spec"];
    of(admin, kind).patch("victim", Patch::merge({{"spec", spec}}));
    return becomes_ready(kind, "victim");
  };
  ASSERT_TRUE(run_again("same"));
  EXPECT_EQ(hash("victim"), first);
  admin.apply(decode<Object>(secret_with("654321")), {.force = true});
  ASSERT_TRUE(run_again("changed"));
  EXPECT_NE(hash("victim"), first);
}

TEST_F(Tenancy, SmithsDigestStaysUntilTheSecretChanges) {
  deploy(Holder::bundle);
  grant_to_account("deployer", anything);
  admin.create(decode<Object>(secret_with("123456")));
  const auto smiths = [](const std::string& pin) { return Sha256(std::string("pin") + '\0' + pin + '\0').hex(); };
  Json earlier = server("a");
  earlier["metadata"]["annotations"]["skeg.dev/owner"] = "Bundle.smith.atlassian.com/" + home + "/a";
  earlier["spec"]["template"]["metadata"]["annotations"]["smith.atlassian.com/envRefHash"] = smiths("123456");
  admin.create(decode<Object>(earlier));
  admin.create(decode<Object>(holder(Holder::bundle, "a", {server("a")}, "deployer")));
  ASSERT_TRUE(becomes_ready(Holder::bundle, "a"));
  const auto hash = [&] { return hash_in(live("apps/v1", "Deployment", "a")); };
  EXPECT_EQ(hash(), smiths("123456"));

  admin.apply(decode<Object>(secret_with("654321")), {.force = true});
  ASSERT_TRUE(eventually([&] { return hash() != smiths("123456"); }));
  EXPECT_NE(hash(), smiths("654321"));
}

TEST_F(Tenancy, ASecretOfAPlanCarriesNoPlainDigestOfItself) {
  deploy(Holder::instance);
  grant_to_account("deployer", anything);
  const auto digest_in = [&](const std::string& instance) {
    admin.create(decode<Object>(holder(Holder::instance, instance, {server("s"), secret_with("123456")}, "deployer")));
    EXPECT_TRUE(becomes_ready(Holder::instance, instance));
    EXPECT_EQ(value_at(live("apps/v1", "Deployment", "s"), "metadata.annotations")
                  .value("deployment.kubernetes.io/revision", ""),
              "1");
    std::string digest = live("v1", "Secret", "pin")["metadata"]["annotations"]["skeg.dev/dependency-digest"];
    of(admin, Holder::instance).remove(instance, {.propagation = Propagation::foreground});
    of(admin, Holder::instance).wait_for_removal(instance, testing::default_timeout);
    return digest;
  };
  const std::string first = digest_in("a");
  // Only the key differs from the first time.
  const Key account = plans->installation.account;
  const Installation installation = plans->installation;
  plans->process.signal(SIGTERM);
  plans->process.wait();
  cluster().kubectl({"delete", "secret", "-n", account.namespace_, "skeg-plans-fingerprint-key", "--ignore-not-found"});
  const std::string address = "127.0.0.1:" + std::to_string(detail::port_of(plans->port));
  plans->process =
      start(cluster(), installation, {"--webhook-bind-address=" + address, "--webhook-url=https://" + address});
  EXPECT_NE(digest_in("a"), first);
}

TEST_F(Tenancy, TheNoteOfAFinishedJobTellsNothingOfASecretInIt) {
  deploy(Holder::bundle);
  grant_to_account("deployer", anything);
  Json job = yaml(R"({apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {ttlSecondsAfterFinished: 3600,
      template: {spec: {restartPolicy: Never, containers: [{name: c, image: i, args: ['!{pin}']}]}}}})");
  Json bundle = holder(Holder::bundle, "a", {secret_with("123456"), job}, "deployer");
  bundle["spec"]["resources"][1]["references"] = yaml("[{name: pin, resource: entry0, path: data.pin}]");
  admin.create(decode<Object>(bundle));
  const auto note = [&] {
    return live(Holder::bundle, "a")["metadata"]["annotations"].value("skeg.dev/finished.skeg-bundles", "");
  };
  ASSERT_TRUE(eventually([&] { return !live("batch/v1", "Job", "j").is_null() && !note().empty(); }));
  EXPECT_THAT(note(), ::testing::MatchesRegex(".*/j:[0-9a-f]{32}:Complete:1")) << "a plain digest has 24 digits";

  admin.of(admin.resolve("batch/v1", "Job")).remove("j");
  bundle["spec"]["resources"].push_back(
      yaml("{name: later, references: [{resource: entry1}], spec: {object: {apiVersion: v1, kind: ConfigMap, metadata: "
           "{name: later}}}}"));
  of(admin, Holder::bundle).patch("a", Patch::merge({{"spec", bundle["spec"]}}));
  ASSERT_TRUE(becomes_ready(Holder::bundle, "a"));
  EXPECT_TRUE(live("batch/v1", "Job", "j").is_null());
}

}  // namespace
}  // namespace skeg::test
