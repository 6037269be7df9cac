#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "harness/cli/test_commands.hpp"
#include "plans/cli/output.hpp"
#include "plans/cli/verbs.hpp"

namespace skeg::plans::cli {
namespace {

/// A subcommand while its flags are being declared.
class Flags {
 public:
  explicit Flags(CLI::App* command) : command_(command) {}

  CLI::App& command() const { return *command_; }

  CLI::Option* text(const std::string& names, std::string& value, const std::string& help) const {
    return command_->add_option(names, value, help)->take_last()->capture_default_str();
  }

  CLI::Option* texts(const std::string& names, std::vector<std::string>& values, const std::string& help) const {
    return command_->add_option(names, values, help)->allow_extra_args(false);
  }

  CLI::Option* flag(const std::string& names, bool& value, const std::string& help) const {
    return command_->add_flag(names, value, help);
  }

  void instance(std::string& name) const { text("--instance", name, "The instance's name")->required(); }

  void output(std::string& format) const {
    text("-o,--output", format, "Print for programs")->transform(CLI::IsMember({"json", "yaml"}, CLI::ignore_case));
  }

  void wait(WaitOptions& wait, const std::string& help = "Show the plan as it advances, until it ends") const {
    flag("--wait", wait.wanted, help);
    command_->add_option("--wait-time,--wait-timeout", wait.seconds, "For at most this many seconds; 0 for no limit")
        ->take_last()
        ->capture_default_str()
        ->check(CLI::Range(0, 1'000'000'000).description(""));
  }

  void source(SourceOptions& source) const {
    text("package", source.package, "./FOLDER, ./ARCHIVE.tgz, a URL, or a name in the repository")->required();
    text("--repo", source.repository, "Look in this repository, not the current one");
    text("--app-version", source.versions.app, "Take this app version, not the newest");
    text("--operator-version", source.versions.operator_, "Take this operator version, not the newest");
  }

  void parameters(ParameterOptions& parameters) const {
    texts("-p,--parameter", parameters.assignments, "Set a parameter; wins over files")->type_name("NAME=VALUE");
    texts("-P,--parameter-file", parameters.files, "Set those in a YAML mapping; later files win")->type_name("FILE");
  }

  void cluster_rights(bool& allowed) const {
    flag("--cluster-rights", allowed, "Let the instance's account have what the package needs beyond the namespace");
  }

  void unset(ParameterOptions& parameters) const {
    texts("--unset", parameters.unset, "Go back to a parameter's default")->type_name("NAME");
  }

 private:
  CLI::App* command_;
};

template <class Options>
struct Verb : Flags {
  Options& options;
};

/// Declares verbs below one command.
class Group {
 public:
  Group(CLI::App& command, Session& session) : command_(command), session_(session) { command.require_subcommand(1); }

  Group group(const std::string& name, const std::string& help) const {
    return {*command_.add_subcommand(name, help), session_};
  }

  template <class Options>
  Verb<Options> verb(const std::string& name, void (*run)(Session&, const Options&), const std::string& help) const {
    const auto options = std::make_shared<Options>();
    CLI::App* command = command_.add_subcommand(name, help);
    command->callback([run, options, &session = session_] { run(session, *options); });
    return {Flags(command), *options};
  }

 private:
  CLI::App& command_;
  Session& session_;
};

void add_global_flags(const Flags& flags, GlobalOptions& options) {
  flags.text("-n,--namespace", options.namespace_, "Work here, not in the context's namespace");
  flags.text("--kubeconfig", options.kubeconfig, "Use this file, not KUBECONFIG or ~/.kube/config");
  flags.text("--context", options.context, "Use this context, not the current one");
  flags.text("--home", options.home, "Keep the list of repositories here, not in KUDO_HOME or ~/.kudo");
  flags.text("--request-timeout", options.request_timeout, "The limit for one request to the cluster (60s)");
  flags.flag("--validate-install", options.validate_install, "Check first that the CRDs are served (true)");
  flags.command().add_option("-v,--v", options.verbosity, "Above 0, log each request")->take_last();
}

void add_instance_verbs(const Group& top) {
  const auto installing = top.verb("install", install, "Install a package and make an instance of it");
  InstanceOptions& options = installing.options;
  installing.source(options.source);
  installing.text("--instance", options.instance, "The instance's name (PACKAGE-instance)");
  installing.parameters(options.parameters);
  installing.wait(options.wait);
  installing.text("--service-account", options.service_account, "Run the plans as this account, and make none");
  installing.cluster_rights(options.cluster_rights);
  installing.flag("--skip-instance", options.skip_instance, "Install only the Operator and OperatorVersion");
  installing.flag("--in-cluster", options.in_cluster, "Use an OperatorVersion that is in the namespace already");
  installing.flag("--create-namespace", options.create_namespace, "Create the namespace first");

  const auto updating = top.verb("update", update, "Change an instance's parameters");
  updating.instance(updating.options.instance);
  updating.parameters(updating.options.parameters);
  updating.unset(updating.options.parameters);
  updating.cluster_rights(updating.options.cluster_rights);
  updating.wait(updating.options.wait);

  const auto upgrading = top.verb("upgrade", upgrade, "Move an instance to a newer version of its package");
  upgrading.source(upgrading.options.source);
  upgrading.instance(upgrading.options.instance);
  upgrading.parameters(upgrading.options.parameters);
  upgrading.unset(upgrading.options.parameters);
  upgrading.cluster_rights(upgrading.options.cluster_rights);
  upgrading.wait(upgrading.options.wait);

  const auto granting = top.verb("grant", grant, "Make an instance an account, or add what its account lacks");
  granting.instance(granting.options.instance);
  granting.cluster_rights(granting.options.cluster_rights);

  const auto removing = top.verb("uninstall", uninstall, "Delete an instance and what it owns");
  removing.instance(removing.options.instance);
  removing.wait(removing.options.wait, "Wait until it is gone");

  const auto getting = top.verb("get", get, "List what is installed");
  getting.text("what", getting.options.what, "")
      ->required()
      ->transform(CLI::IsMember({"instances", "operators", "operatorversions", "all"}, CLI::ignore_case));
  getting.output(getting.options.output);
}

void add_plan_verbs(const Group& plan) {
  const auto status = plan.verb("status", show_plan_status, "Draw an instance's plans");
  status.instance(status.options.instance);
  status.output(status.options.output);
  status.wait(status.options.wait);

  const auto history = plan.verb("history", show_plan_history, "List the last run of each plan");
  history.instance(history.options.instance);

  const auto trigger = plan.verb("trigger", trigger_plan, "Run a plan");
  trigger.instance(trigger.options.instance);
  trigger.text("--name", trigger.options.plan, "The plan")->required();
  trigger.wait(trigger.options.wait);

  const auto cancel = plan.verb("cancel", cancel_plan, "Stop the running plan; nothing is rolled back");
  cancel.instance(cancel.options.instance);
  cancel.wait(cancel.options.wait, "Wait until it has stopped");
}

void add_scaffold_verbs(const Group& package) {
  const auto named = [](const Verb<ScaffoldOptions>& verb) {
    verb.text("name", verb.options.name, "Asked for if it is missing");
    verb.text("--dir", verb.options.folder, "The package's folder (./operator, or . if that is a package)");
    return verb;
  };
  const auto fresh = named(package.verb("new", new_package, "Write a small package to start from"));
  fresh.flag("-w,--overwrite", fresh.options.overwrite, "Replace files that are there");
  fresh.flag("-i,--interactive", fresh.options.interactive, "Ask for the versions and the URL");

  const Group add = package.group("add", "Add to a package's files, keeping their comments");
  const auto maintainer = named(add.verb("maintainer", add_maintainer, "Add a maintainer"));
  maintainer.text("email", maintainer.options.email, "Asked for if it is missing");

  const auto parameter = named(add.verb("parameter", add_parameter, "Add a parameter"));
  parameter.command().add_option_function<std::string>(
      "--default", [&options = parameter.options](const std::string& text) { options.default_ = text; }, "Its default");
  parameter.text("--description", parameter.options.description, "What it is for");
  parameter.text("--type", parameter.options.type, "Its type")
      ->check(CLI::IsMember({"string", "integer", "number", "boolean", "array", "map"}));
  parameter.text("--trigger", parameter.options.trigger, "The plan that a change of it runs");
  parameter.flag("--optional", parameter.options.optional, "It needs no value");
  parameter.flag("--immutable", parameter.options.immutable, "It cannot be changed");

  const auto plan = named(add.verb("plan", add_plan, "Add a plan of one phase"));
  plan.texts("--task", plan.options.tasks, "Add a step that runs this task");
  plan.text("--strategy", plan.options.strategy, "How the steps run")->check(CLI::IsMember({"serial", "parallel"}));

  const auto task = named(add.verb("task", add_task, "Add a task, and the templates that it lacks"));
  task.text("--kind", task.options.kind, "Apply, Delete, Toggle, Dummy, Pipe or KudoOperator");
  task.texts("--resource", task.options.task.resources, "A template of an Apply, Delete or Toggle");
  task.text("--parameter", task.options.task.parameter, "What a Toggle follows");
  task.text("--pod", task.options.task.pod, "The template of a Pipe's Pod");
  task.texts("--pipe", task.options.pipes, "What a Pipe stores")->type_name("KEY:KIND:FILE");
  task.text("--package", task.options.task.package, "What a KudoOperator installs");
}

void add_package_verbs(const Group& package) {
  const auto create = package.verb("create", create_package, "Verify a folder and write its archive");
  create.text("folder", create.options.source.package, "The package")->required();
  create.text("-d,--destination", create.options.destination, "The folder to write to");
  create.flag("-w,--overwrite", create.options.overwrite, "Replace an archive of the same name");

  const auto reading = [](const Verb<PackageOptions>& verb) {
    verb.source(verb.options.source);
    verb.output(verb.options.output);
    return verb;
  };
  const auto verifying = reading(package.verb("verify", verify, "Look for mistakes in a package"));
  verifying.texts("--param-checks", verifying.options.parameter_checks, "Warn of parameters that lack these")
      ->delimiter(',')
      ->check(CLI::IsMember({"display", "description", "hint", "type"}));

  const Group list = package.group("list", "Show what a package has");
  const auto parameters = reading(list.verb("parameters", list_parameters, "List its parameters"));
  parameters.flag("-r,--required", parameters.options.only_required, "Only those that need a value");
  parameters.flag("-d,--descriptions", parameters.options.descriptions, "With their descriptions");
  const auto plans = reading(list.verb("plans", list_plans, "Draw its plans"));
  plans.flag("-t,--with-tasks", plans.options.with_resources, "With the templates of each task");
  reading(list.verb("tasks", list_tasks, "List its tasks"));

  add_scaffold_verbs(package);
}

void add_repository_verbs(const Group& top) {
  const Group repo = top.group("repo", "Choose and make repositories");
  const auto add = repo.verb("add", add_repository, "Add a repository");
  add.text("name", add.options.name, "What to call it")->required();
  add.text("url", add.options.url, "The folder that holds its index.yaml")->required();
  add.flag("-f,--skip-check", add.options.skip_check, "Do not read its index first");
  const auto remove = repo.verb("remove", remove_repository, "Forget a repository");
  remove.text("name", remove.options.name, "Its name")->required();
  repo.verb("list", list_repositories, "List the repositories; * marks the current one");
  const auto context = repo.verb("context", choose_repository, "Make a repository the current one");
  context.text("name", context.options.name, "Its name")->required();

  const auto index = repo.verb("index", index_folder, "Write the index.yaml of a folder of archives");
  index.text("folder", index.options.folder, "The archives")->required();
  CLI::Option* url = index.text("--url", index.options.url, "Where the folder will be served");
  index.text("--url-repo", index.options.url_repository, "The same, as a repository's name")->excludes(url);
  CLI::Option* merge = index.text("--merge", index.options.merge, "Also list what the repository at this URL has");
  index.text("--merge-repo", index.options.merge_repository, "The same, as a repository's name")->excludes(merge);
  index.flag("-w,--overwrite", index.options.overwrite, "Replace the index that is there");

  const auto searching = top.verb("search", search, "Find packages in a repository");
  searching.text("word", searching.options.word, "Part of a name");
  searching.text("--repo", searching.options.repository, "Look in this repository, not the current one");
  searching.flag("-a,--all-versions", searching.options.all_versions, "Not just the newest");
  searching.output(searching.options.output);
}

void add_manager_verbs(const Group& top) {
  const auto verb = top.verb("init", init, "Install skeg-plans in a cluster, in kudo-system unless -n is given");
  InitOptions& options = verb.options;
  CLI::Option* client = verb.flag("-c,--client-only", options.client_only, "Only write the list of repositories");
  verb.flag("--crd-only", options.crd_only, "Only install the CRDs")->excludes(client);
  verb.flag("--dry-run", options.dry_run, "Change nothing");
  verb.output(options.output);
  verb.flag("-w", options.wait.wanted, "The same as --wait");
  verb.wait(options.wait, "Wait until the manager is available");
  CLI::Option* upgrade = verb.flag("--upgrade", options.upgrade, "Replace the installation that is there");
  verb.flag("--verify", options.verify, "Only check the installation")->excludes(upgrade)->excludes(client);
  verb.text("-i,--kudo-image", options.image, "An image whose entry point is skeg-plans");
  verb.text("--kudo-image-pull-policy", options.pull_policy, "When it is pulled")
      ->check(CLI::IsMember({"Always", "IfNotPresent", "Never"}));
  verb.text("--service-account", options.service_account, "Run as this account, whose rights are yours to grant");
  verb.text("--default-service-account", options.default_service_account, "For instances that name no account");
  verb.flag("--use-own-identity", options.use_own_identity, "Such instances, and so their authors, may do anything");
  verb.command().add_flag("--unsafe-self-signed-webhook-ca", "No effect: the manager keeps its own certificate");

  const auto collect = top.group("diagnostics", "Gather evidence")
                           .verb("collect", collect_diagnostics, "Write an instance's objects and logs to a folder");
  collect.instance(collect.options.instance);
  collect.text("-O,--output-directory", collect.options.folder, "A folder that does not exist yet");
  collect.text("--log-since", collect.options.log_since, "Only logs newer than this, such as 30m");
  collect.text("--manager-namespace", collect.options.manager_namespace, "Where skeg-plans runs");
}

/// Backwards, as CLI11 takes them. It would read kubectl's "-n=shop" as the namespace "=shop".
std::vector<std::string> arguments_of(int argc, char** argv) {
  std::vector<std::string> arguments;
  for (int index = argc - 1; index > 0; --index) {
    std::string argument = argv[index];
    if (argument.size() > 3 && argument[0] == '-' && argument[1] != '-' && argument[2] == '=') {
      arguments.push_back(argument.substr(3));
      argument.resize(2);
    }
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

int run(int argc, char** argv) {
  Session session;
  CLI::App app{"Installs and manages operators in KUDO's package format.", "kubectl kudo"};
  app.fallthrough();
  add_global_flags(Flags(&app), session.options);
  const Group top(app, session);
  add_instance_verbs(top);
  add_plan_verbs(top.group("plan", "Follow and steer an instance's plans"));
  add_package_verbs(top.group("package", "Write, check and inspect packages"));
  add_repository_verbs(top);
  add_manager_verbs(top);
  harness::add_test_command(app, "kudo-test.yaml");
  app.add_subcommand("version", "Print the version")->callback([] {
    say(std::string("kubectl-kudo " SKEG_VERSION ", for packages of KUDO ") + kudo_version);
  });
  app.parse_complete_callback([&] {
    if (!app.got_subcommand("test")) return;
    // The harness and the commands that it runs read the environment.
    const GlobalOptions& options = session.options;
    if (!options.context.empty()) throw UsageError("test takes no --context; it uses the current one");
    if (!options.kubeconfig.empty()) ::setenv("KUBECONFIG", options.kubeconfig.c_str(), 1);
    if (!options.home.empty()) ::setenv("KUDO_HOME", std::filesystem::absolute(options.home).c_str(), 1);
  });

  try {
    app.parse(arguments_of(argc, argv));
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "Error: " << printable(error.what()) << '\n';
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace
}  // namespace skeg::plans::cli

int main(int argc, char** argv) { return skeg::plans::cli::run(argc, argv); }
