#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <skeg/model/error.hpp>

#include "fixture.hpp"
#include "generator/crd.hpp"
#include "generator/emit.hpp"
#include "generator/quoting.hpp"
#include "support/paths.hpp"
#include "support/system/scratch_folder.hpp"

// With round_trip_test.cpp, shows that two source files of one program can include a header.
#include "generated/gadget.hpp"

namespace skeg::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

constexpr std::string_view small_crd = R"(kind: Namespace
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Box, plural: boxes}
  versions:
    - {name: v0, served: false}
    - name: v1
      served: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            size:
              description: How big.
              type: integer
)";

std::string edited(std::string_view from, std::string_view to) {
  std::string text{small_crd};
  return text.replace(text.find(from), from.size(), to);
}

std::string header_of(const std::string& text, const generator::CrdOptions& options = {}) try {
  return generator::emit_header(generator::model_of_crds({{.name = "a.yaml", .text = text}}, options));
} catch (const Error& error) {
  return error.what();
}

std::string text_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

testing::ProcessResult generate(std::vector<std::string> arguments, const std::string& input = {}) {
  arguments.insert(arguments.begin(), {program_path("skeg"), "generate"});
  return testing::Process(arguments, {.input = input}).wait();
}

TEST(BrokenCrd, IsReportedWithItsFileLineAndField) {
  const std::string size = "spec.versions[1].schema.openAPIV3Schema.properties.size";
  EXPECT_EQ(header_of(edited("integer", "int")),
            "a.yaml:19: " + size + ".type: must be object, array, string, integer, number or boolean");
  EXPECT_EQ(header_of(edited("integer", "[a]")), "a.yaml:19: " + size + ".type: expected a string, found a list");
  EXPECT_EQ(header_of(edited("integer", "array")), "a.yaml:17: " + size + ": an array needs items");
  EXPECT_THAT(header_of(edited("type: integer", "")), StartsWith("a.yaml:17: " + size + ": needs a type"));
  EXPECT_THAT(header_of(edited("type: integer", "$ref: a")), StartsWith("a.yaml:19: " + size + ".$ref: "));
  EXPECT_THAT(header_of(edited("example.com", "'a\"; b'")), StartsWith("a.yaml:6: spec.group: must be a domain"));
  EXPECT_EQ(header_of(edited("kind: Box, ", "")), "a.yaml:8: spec.names.kind: is missing");
  EXPECT_EQ(header_of(edited("Namespaced", "Global")), "a.yaml:7: spec.scope: must be Namespaced or Cluster");
  EXPECT_EQ(header_of(edited("v0", "v1")), "a.yaml:11: spec.versions[1].name: is the name of an earlier version");
  EXPECT_THAT(header_of(edited("io/v1", "io/v1beta1")), StartsWith("a.yaml:3: apiVersion: must be "));
  EXPECT_EQ(header_of(edited("openAPIV3", "open")), "a.yaml:13: spec.versions[1].schema.openAPIV3Schema: is missing");
  EXPECT_THAT(header_of(edited("  scope", "\tscope")), StartsWith("a.yaml:7:"));
  EXPECT_EQ(header_of("kind: Pod"), "a.yaml: holds no CustomResourceDefinition");
  EXPECT_EQ(header_of("\n- a"), "a.yaml:2: expected a Kubernetes object");
}

TEST(RepeatedCrd, IsRefusedOnlyIfItDiffers) {
  const std::string once{small_crd};
  EXPECT_EQ(header_of(once + "---\n" + once), header_of(once));
  EXPECT_EQ(header_of(once + "---\n" + edited("integer", "string")),
            "a.yaml:23: boxes.example.com is defined twice, in different ways");
  EXPECT_THAT(header_of(once + "---\n" + edited("example.com", "b.com"), {.cpp_namespace = "api"}),
              HasSubstr("two kinds would be called Box"));
}

TEST(GenerateOptions, ChooseTheVersionsAndTheNamespace) {
  const std::string header = header_of(text_of(gadget_file()), {.cpp_namespace = "a::b", .versions = {"v1beta1"}});
  EXPECT_THAT(header, HasSubstr("namespace a::b::v1beta1 {"));
  EXPECT_THAT(header, Not(HasSubstr("::v1 {")));
  EXPECT_EQ(header_of(std::string{small_crd}, {.versions = {"v0"}}), "no CRD serves the version v0");
  for (const char* name : {"a::", "class", "a b", "std", "a::skeg"}) {
    EXPECT_THAT(header_of(std::string{small_crd}, {.cpp_namespace = name}), StartsWith("--cpp-namespace must"));
  }
}

TEST(Quoting, KeepsTextInsideLiteralsAndComments) {
  EXPECT_EQ(generator::literal("\"\\\n7?\?/"), "\"\\\"\\\\\\0127?\\?/\"");
  EXPECT_EQ(generator::literal({"a\0", 2}), R"(std::string_view("a\000", 2))");
  EXPECT_EQ(generator::comment("a\rb \\ \n\nc\xE2\x80\xA8", " "), " /// a b \\ //\n /// c\n");
}

TEST(GenerateCommand, GivesTheSameHeaderFromAFileStandardInputAndTheCluster) {
  const std::string header = generate({gadget_file()}).output;
  EXPECT_THAT(header, HasSubstr("struct Gadget {"));
  EXPECT_EQ(generate({"-"}, text_of(gadget_file())).output, header);

  const std::string kubeconfig = cluster_of_crds().kubeconfig();
  const std::string group = "." + resource_of<odd_things_skeg_example::v1::Gadget>().group;
  const auto fetched =
      generate({"--cluster", "--kubeconfig", kubeconfig, "gadgets" + group, "typen" + group, "fields" + group});
  EXPECT_EQ(fetched.output, header) << fetched.errors;
  EXPECT_THAT(generate({"--cluster", "--kubeconfig", kubeconfig, "no.such.thing"}).errors,
              HasSubstr("the cluster has no CRD no.such.thing"));
}

TEST(GenerateCommand, ReplacesOnlyItsOwnOutputAndOnlyOnSuccess) {
  const detail::ScratchFolder folder;
  const auto mine = folder.write("mine.hpp", "int mine;");
  EXPECT_THAT(generate({"-", "-o", mine}, std::string{small_crd}).errors, HasSubstr("was not written by"));
  EXPECT_EQ(text_of(mine), "int mine;");

  const auto output = folder.path() / "new/box.hpp";
  EXPECT_EQ(generate({"-", "-o", output}, std::string{small_crd}).exit_code, 0);
  EXPECT_EQ(generate({"-", "-o", output}, edited("integer", "boolean")).exit_code, 0);
  const auto failed = generate({"-", "-o", output}, edited("integer", "int"));
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_THAT(failed.errors, StartsWith("skeg: standard input:19: "));
  EXPECT_THAT(text_of(output), HasSubstr("  /// How big.\n  std::optional<bool> size{};"));
  EXPECT_THAT(generate({folder.path() / "none.yaml"}).errors, HasSubstr("none.yaml: No such file"));
  EXPECT_THAT(generate({folder.path()}).errors, HasSubstr("Is a directory"));
}

}  // namespace
}  // namespace skeg::test
