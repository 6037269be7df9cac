// The CEL of a TestAssert.

#include <string>

#include "fixture.hpp"

namespace skeg::test {
namespace {

class CelAssertions : public HarnessCluster {
 protected:
  static std::string ref(const std::string& variable, const std::string& kind, const std::string& name,
                         const std::string& more = "") {
    return "- {apiVersion: v1, kind: " + kind + ", name: " + name + ", ref: " + variable + more + "}\n";
  }

  static std::string checks(const std::string& field, const std::vector<std::string>& expressions) {
    std::string text = field + ":\n";
    for (const std::string& expression : expressions) text += "- celExpr: |\n    " + expression + "\n";
    return text;
  }

  /// The output of a case that makes `objects` and then fails to meet `rest`.
  std::string failure(const std::string& objects, const std::string& rest) const {
    write("cases/a/0-make.yaml", objects);
    write("cases/a/0-assert.yaml", test_assert("timeout: 1\nresourceRefs:\n" + rest));
    return fails({"test"});
  }
};

TEST_F(CelAssertions, WaitForObjectsOfTheCaseAndOfOtherNamespaces) {
  cluster_.kubectl({"create", "configmap", "m", "-n", namespace_, "--from-literal=where=there"});
  write("cases/a/0-assert.yaml",
        test_assert("commands: [{script: 'kubectl create configmap m -n $NAMESPACE --from-literal=where=here'}]\n"));
  // The label comes in the second round.
  write("cases/a/1-assert.yaml",
        test_assert("commands: [{script: 'test -e once && kubectl label -n $NAMESPACE cm/m late=yes; touch once'}]\n"
                    "resourceRefs:\n" +
                    ref("own", "ConfigMap", "m") + ref("other", "ConfigMap", "m", ", namespace: " + namespace_) +
                    ref("space", "Namespace", "default") +
                    checks("assertAll", {"own.data.where == 'here' && other.data.where == 'there'",
                                         "own.metadata.labels.late == 'yes'", "space.status.phase == 'Active'"}) +
                    checks("assertAny", {"own.absent", "false", "has(own.metadata.uid)"})));
  succeeds({"test"});
  EXPECT_THAT(succeeds({"test", "--list"}), HasSubstr("space.status.phase == 'Active'"));

  write("only.yaml",
        test_assert("resourceRefs:\n" + ref("m", "ConfigMap", "m") + checks("assertAll", {"m.data.where == 'there'"})));
  succeeds({"assert", "-n", namespace_, "only.yaml"});
}

TEST_F(CelAssertions, ShowEachFailureWithTheValuesThatItRead) {
  const std::string output =
      failure(config_map("m", "  finalizers: [a.io/x, a.io/z]\ndata: {size: '2', a.b: c, unread: never-read}"),
              ref("m", "ConfigMap", "m") +
                  checks("assertAll", {"int(m.data.size) > 2 || m.data['a.b'] == ''", "m.kind == 'ConfigMap'",
                                       "m.metadata.finalizers.exists(f, f.endsWith('w'))"}) +
                  checks("assertAny", {"m.metadata.name", "m.metadata.finalizers[2] == ''"}));
  for (const char* line :
       {"0-assert.yaml:1: assertAll: `int(m.data.size) > 2 || m.data['a.b'] == ''` is false", R"(m.data.size = "2")",
        R"(m.data["a.b"] = "c")", R"(m.metadata.finalizers[1] = "a.io/z")",
        "assertAny: `m.metadata.name` fails: m.metadata.name must be a bool, but has the type string",
        "fails: m.metadata.finalizers[2] is not there", R"(m.metadata.finalizers = ["a.io/x","a.io/z"])"}) {
    EXPECT_THAT(output, HasSubstr(line));
  }
  EXPECT_THAT(output, AllOf(Not(HasSubstr("never-read")), Not(HasSubstr("m.kind"))));
}

TEST_F(CelAssertions, FailForAMissingObjectOrKindAndPastALimit) {
  EXPECT_THAT(failure("", ref("m", "ConfigMap", "absent") + ref("k", "Nonesuch", "k") + checks("assertAny", {"true"})),
              AllOf(HasSubstr("0-assert.yaml:1: the ref m: there is no ConfigMap absent"), HasSubstr("the ref k: ")));
  std::string doubling = "[m.kind]";
  for (int i = 0; i < 30; ++i) doubling += ".map(s, s + s)";
  EXPECT_THAT(failure(config_map("m"), ref("m", "ConfigMap", "m") + checks("assertAll", {doubling + " == []"})),
              HasSubstr("fails: it needs more than 16 MiB of memory"));
}

TEST_F(CelAssertions, NeverShowTheValuesOfASecret) {
  const std::string output = failure(
      "{apiVersion: v1, kind: Secret, stringData: {key: hunter22},\n"
      " metadata: {name: s, annotations: {kubectl.kubernetes.io/last-applied-configuration: an-older-one}}}\n---\n" +
          config_map("m", "data: {url: 'db://ada:hunter22@host'}"),
      ref("s", "Secret", "s") + ref("m", "ConfigMap", "m") +
          checks("assertAll", {"s.data.key != 'aHVudGVyMjI='", "s.absent", "s.data == {}", "int(s.data.key) == 1",
                               "{}[s.data.key]", "m.data.url == ''", "s.metadata.annotations.absent"}));
  EXPECT_THAT(output, AllOf(HasSubstr(R"x(s.data.key = "(hidden)")x"), HasSubstr("db://ada:[secret]@host")));
  for (const char* secret : {"hunter22", "aHVudGVyMjI", "an-older-one"}) EXPECT_THAT(output, Not(HasSubstr(secret)));
}

TEST_F(CelAssertions, AreReadBeforeAnythingIsApplied) {
  write("cases/a/0-make.yaml", config_map("early"));
  const std::pair<std::string, const char*> broken[] = {
      {checks("assertAll", {"true", "m.kind == 'a' &&\n    m.kind = 'b'"}),
       "1-assert.yaml:1: assertAll[1].celExpr is not valid CEL: line 2, column 8: this operator is written =="},
      {checks("assertAny", {"n.kind == ''"}), "line 1, column 1: there is no variable n, only m"},
      {"assertAll: [{expr: 'true'}]", "assertAll[0].celExpr is missing"},
      {"- {apiVersion: v1, kind: Pod, ref: p}", "resourceRefs[1].name is missing"}};
  for (const auto& [rest, message] : broken) {
    write("cases/a/1-assert.yaml", test_assert("resourceRefs:\n" + ref("m", "ConfigMap", "early") + rest));
    EXPECT_THAT(fails({"test", "-n", namespace_}), HasSubstr(message));
  }
  EXPECT_EQ(field("configmap/early"), "absent");
}

}  // namespace
}  // namespace skeg::test
