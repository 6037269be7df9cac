#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <skeg/client/client.hpp>
#include <skeg/model/codec.hpp>

#include "commands.hpp"
#include "generator/crd.hpp"
#include "generator/emit.hpp"
#include "generator/names.hpp"
#include "support/system/files.hpp"
#include "support/text/json.hpp"

namespace skeg::tool {
namespace {

namespace fs = std::filesystem;
using generator::CrdSource;

struct GenerateArguments {
  std::vector<std::string> inputs{};
  bool from_cluster = false;
  std::string kubeconfig{};
  std::string context{};
  std::string output{};
  generator::CrdOptions options{};
};

constexpr std::size_t max_mebibytes = 64;

CrdSource from_file(const std::string& path) {
  if (path != "-") return {.name = path, .text = detail::read_file(path, max_mebibytes)};
  detail::FileContent content = detail::try_to_read(stdin, max_mebibytes);
  if (!content.problem.empty()) throw Error("cannot read standard input: " + content.problem);
  return {.name = "standard input", .text = std::move(content.bytes)};
}

std::vector<CrdSource> from_cluster(const GenerateArguments& arguments) {
  const Client client = Client(load_config({.kubeconfig = arguments.kubeconfig, .context = arguments.context}))
                            .of({.group = "apiextensions.k8s.io",
                                 .version = "v1",
                                 .kind = "CustomResourceDefinition",
                                 .plural = "customresourcedefinitions",
                                 .namespaced = false});
  std::vector<CrdSource> sources;
  for (const std::string& name : arguments.inputs) {
    const std::optional<Object> crd = generator::is_group(name) ? client.get(name) : std::nullopt;
    if (!crd) throw Error("the cluster has no CRD " + name + "; `kubectl get crds` lists their names");
    sources.push_back({.name = name, .text = detail::json_text(encode(*crd)), .is_file = false});
  }
  return sources;
}

/// Replaces only what an earlier run wrote, and in one step. An unchanged file keeps its time, so nothing is rebuilt.
void write_header(const std::string& path, const std::string& text) {
  if (fs::exists(path)) {
    const std::string old = fs::is_regular_file(path) ? detail::read_file(path, max_mebibytes) : "not a file";
    if (old == text) return;
    if (!old.empty() && !old.starts_with(generator::header_banner)) {
      throw Error(path + " exists and was not written by `skeg generate`; give --output another path");
    }
  }
  std::error_code reported_by_the_write;
  fs::create_directories(fs::absolute(path).parent_path(), reported_by_the_write);
  detail::replace_file(path, text);
}

void generate(const GenerateArguments& arguments) {
  std::vector<CrdSource> sources;
  if (arguments.from_cluster) {
    sources = from_cluster(arguments);
  } else {
    for (const std::string& path : arguments.inputs) sources.push_back(from_file(path));
  }
  const std::string header = generator::emit_header(generator::model_of_crds(sources, arguments.options));
  if (!arguments.output.empty() && arguments.output != "-") {
    write_header(arguments.output, header);
  } else if (!(std::cout << header << std::flush)) {
    throw Error("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

}  // namespace

void add_generate_command(CLI::App& app) {
  const auto arguments = std::make_shared<GenerateArguments>();
  auto* command = app.add_subcommand("generate", "Turn CustomResourceDefinitions into a header of C++ types");
  command->add_option("CRD", arguments->inputs, "YAML or JSON files, - for standard input, or names with --cluster")
      ->required()
      ->type_name("");
  command->add_option("-o,--output", arguments->output, "Write the header here instead of printing it")
      ->type_name("FILE");
  command->add_option("--version", arguments->options.versions, "Only this version, not all served ones; repeatable")
      ->type_name("VERSION")
      ->allow_extra_args(false);
  command->add_option("--cpp-namespace", arguments->options.cpp_namespace, "In place of the one made from the group")
      ->type_name("NAME");
  auto* cluster = command->add_flag("--cluster", arguments->from_cluster,
                                    "Fetch CRDs by name, such as certificates.cert-manager.io");
  command->add_option("--kubeconfig", arguments->kubeconfig, "Without it: $KUBECONFIG or ~/.kube/config")
      ->type_name("FILE")
      ->needs(cluster);
  command->add_option("--context", arguments->context, "The kubeconfig context, in place of the current one")
      ->type_name("NAME")
      ->needs(cluster);
  command->callback([arguments] { generate(*arguments); });
}

}  // namespace skeg::tool
