#include "fixture.hpp"
#include "support/paths.hpp"
#include "support/system/scratch_folder.hpp"

namespace skeg::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct ApplyFiles : Requests {
  std::string write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder.path() / name).parent_path());
    return folder.write(name, text).string();
  }

  static std::string map(const std::string& name) {
    return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n";
  }

  std::vector<std::string> apply(const std::filesystem::path& path) const {
    std::vector<std::string> applied;
    for (const Object& object : client.apply_files(path)) applied.push_back(object.kind + " " + object.metadata.name);
    return applied;
  }

  testing::ProcessResult run(const std::string& program, std::vector<std::string> arguments = {}) const {
    Config config = cluster().config();
    config.namespace_ = home;
    arguments.insert(arguments.begin(), program_path(program).string());
    return testing::Process{arguments, {.env = {{"KUBECONFIG", cluster().kubeconfig(config).string()}}}}.wait();
  }

  detail::ScratchFolder folder;
};

TEST_F(ApplyFiles, CrdsAndNamespacesGoFirstWhateverTheirFilesAreCalled) {
  write("a.yaml",
        "apiVersion: skeg.example/v1\nkind: Gizmo\nmetadata: {name: first, namespace: gizmos}\n---\n" + map("m"));
  write("deeper/b.JSON", loose_crd("Gizmo", "gizmos").dump(2));
  write("z.yml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: gizmos}\n");
  write("README.md", "not: [yaml");
  write("..data/a.yaml", map("hidden"));
  const auto expected =
      ElementsAre("CustomResourceDefinition gizmos.skeg.example", "Namespace gizmos", "Gizmo first", "ConfigMap m");
  EXPECT_THAT(apply(folder.path()), expected);
  EXPECT_THAT(apply(folder.path()), expected);
  EXPECT_TRUE(client.get<ConfigMap>("m"));
}

TEST_F(ApplyFiles, ReadsFilesAsPeopleSaveThem) {
  const std::string file =
      write("saved",
            "\xEF\xBB\xBF# comment\r\n---\r\n---\r\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n"
            "  name: &name a\r\n  labels:\r\n  creationTimestamp: null\r\ndata: {key: *name}\r\n---\r\n");
  EXPECT_THAT(apply(file), ElementsAre("ConfigMap a"));
  EXPECT_EQ(client.get<ConfigMap>("a").value().data.at("key"), "a");
}

TEST_F(ApplyFiles, TakesWhatKubectlExported) {
  client.create(config_map("a"));
  client.create(config_map("b"));
  const auto file = write("all.yaml", cluster().kubectl({"-n", home, "get", "cm", "-oyaml", "--show-managed-fields"}));
  client.remove_all<ConfigMap>({});
  EXPECT_THAT(apply(file), ElementsAre("ConfigMap a", "ConfigMap b"));
}

TEST_F(ApplyFiles, NothingIsSentIfAnyDocumentIsWrong) {
  write("a.yaml", map("fine"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"key: value: more\n", "mapping values"},
      {"just text\n", "expected a Kubernetes object"},
      {"kind: ConfigMap\n", "apiVersion is missing"},
      {"apiVersion: v1\nkind: ConfigMap\nmetadata: {generateName: a}\n", "cannot use generateName"},
      {map("x") + "  labels: {version: 1}\n", "metadata.labels"},
      {map("a/b"), "may not be"},
      {"apiVersion: v1\nkind: ConfigMop\nmetadata: {name: a}\n", "does not serve the kind"},
      {map("fine") + "data: {a: b}\n", "a.yaml:1"}};
  for (const auto& [text, cause] : cases) {
    const std::string file = write("b.yaml", map("also-fine") + "---\n" + text);
    EXPECT_THAT(thrown<Error>([&] { apply(folder.path()); }).what(), AllOf(HasSubstr(file + ":6"), HasSubstr(cause)));
  }
  EXPECT_THAT(names_of(client.list<ConfigMap>()), IsEmpty());
}

TEST_F(ApplyFiles, TheServersRefusalNamesTheFileAndLine) {
  const std::string file = write("a.yaml", map("fine") + "---\n" + map("Not_Valid"));
  const auto error = thrown<ApiError>([&] { apply(file); });
  EXPECT_EQ(error.code(), 422);
  EXPECT_THAT(error.what(), HasSubstr(file + ":6: apply configmaps " + home + "/Not_Valid"));
}

TEST_F(ApplyFiles, AMissingPathOrAnEmptyFolderIsAnError) {
  EXPECT_THAT(thrown<ParseError>([&] { apply(folder.path() / "absent.yaml"); }).what(),
              HasSubstr("absent.yaml: No such"));
  EXPECT_THAT(thrown<ParseError>([&] { apply(folder.path()); }).what(), HasSubstr("no objects"));
}

TEST_F(ApplyFiles, TheExampleAppliesAFileOrSaysWhyNot) {
  const auto applied = run("apply-files", {write("a.yaml", map("a"))});
  EXPECT_EQ(applied.output, "ConfigMap " + home + "/a\n") << applied.errors;
  EXPECT_TRUE(client.get<ConfigMap>("a"));
  const auto refused = run("apply-files", {write("b.yaml", "kind: Pod\n")});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.errors, HasSubstr("b.yaml:1: apiVersion is missing\n"));
}

TEST_F(ApplyFiles, TheListPodsExamplePrintsThePodsOfItsNamespace) {
  client.create(pod("one"));
  client.create(pod("two"));
  client.in(cluster().make_namespace()).create(pod("elsewhere"));
  const auto listed = run("list-pods");
  EXPECT_EQ(listed.output, "one\ntwo\n");
  EXPECT_EQ(listed.exit_code, 0) << listed.errors;
}

}  // namespace
}  // namespace skeg::test
