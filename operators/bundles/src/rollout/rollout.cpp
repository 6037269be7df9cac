#include "bundles/src/rollout/rollout.hpp"

#include <algorithm>

#include <skeg/model/json_fields.hpp>

#include "bundles/src/kinds.hpp"
#include "bundles/src/removal.hpp"
#include "bundles/src/report.hpp"
#include "bundles/src/rollout/manifest.hpp"
#include "bundles/src/rollout/progress.hpp"
#include "bundles/src/rollout/references.hpp"
#include "support/text/json.hpp"
#include "tenancy/accounts.hpp"

namespace skeg::bundles {
namespace {

/// What an entry hands on to its dependants.
struct Output {
  Json object{};
  bool holds_secrets = false;
};

/// What is known of the entry at hand.
struct Attempt {
  const Node& node;
  Output& output;
  Values values{};
  bool took_secrets = false;  ///< Directly, or by way of other entries.
};

bool only_identifies(const std::string& path) {
  return path == "metadata.name" || path == "metadata.namespace" || path == "metadata.uid";
}

Json plugin_spec(const Node& node, const Values& values) {
  return node.source->is_null() ? Json::object() : substitute(*node.source, values);
}

class Roller {
 public:
  Roller(const Bundle& bundle, const Graph& graph, PassBase& pass, const Access& account,
         const std::string& account_name)
      : bundle_(bundle),
        graph_(graph),
        pass_(pass),
        account_(account),
        account_name_(account_name),
        hasher_(pass, account),
        states_(graph.nodes.size()),
        outputs_(graph.nodes.size()) {}

  Rollout run() && {
    for (const std::size_t index : graph_.order) {
      Attempt attempt{.node = graph_.nodes[index], .output = outputs_[index]};
      EntryState& state = states_[index];
      try {
        state = advance(attempt);
      } catch (...) {
        const Failure failure = current_failure(attempt.took_secrets);
        state = {.phase = EntryState::Phase::failed, .message = failure.what(), .failure = failure.of()};
      }
      state.message = pass_.redacted(std::move(state.message));
    }
    return {std::move(states_), hasher_.is_outdated()};
  }

 private:
  EntryState advance(Attempt& attempt) {
    const Node& node = attempt.node;
    check_early(node);
    if (const std::vector<std::string> unready = unready_dependencies(node); !unready.empty()) {
      return {.phase = EntryState::Phase::blocked, .message = "Not ready: " + as_list(unready)};
    }

    const Resource resource = usable_kind(pass_, node.target);
    Access objects = account_.of(resource);
    const std::optional<Object> live = objects.get(node.target.name);
    const std::map<std::string, std::string> crd_annotations = consenting_crd(pass_, resource);
    evaluate_references(attempt);
    std::vector<const Json*> dependencies;
    dependencies.reserve(node.dependencies.size());
    for (const std::size_t index : node.dependencies) dependencies.push_back(&outputs_[index].object);
    Wish wish = make_wish(manifest_of(attempt, live), bundle_, dependencies, live, hasher_);
    tenancy::confine(wish.object.fields, resource, account_name_, account_.client());

    // A Job expires and a replaced object comes back, but nothing is written to any other that is going.
    const bool goes_by_design = wish.options.replace != Replace::never ||
                                value_at(wish.object.fields, "spec").contains("ttlSecondsAfterFinished");
    if (live && !live->metadata.deletionTimestamp.empty() && !goes_by_design) {
      throw Failure("the " + live->kind + " " + detail::json_quoted(live->metadata.name) + " is being deleted");
    }
    const Object stored = objects.apply(wish.object, wish.options);
    withdraw_deletion_stamp(account_.client().of(resource), stored.metadata);
    if (!stored.metadata.deletionTimestamp.empty()) {
      return {.phase = EntryState::Phase::in_progress, .message = "it is being deleted, to be made again"};
    }
    hasher_.applied(stored);
    attempt.output = {encode(stored), attempt.took_secrets || node.target.is("", "Secret")};

    Progress progress =
        progress_of(node, attempt.output.object, {pass_, crd_annotations, pass_.now(), attempt.took_secrets});
    if (progress.expires) pass_.wake_at(*progress.expires);
    return {.phase = progress.ready ? EntryState::Phase::ready : EntryState::Phase::in_progress,
            .message = std::move(progress.message)};
  }

  static void check_early(const Node& node) {
    if (!node.defect.empty()) throw Failure(node.defect);
    if (node.target.name.empty()) throw Failure("the manifest needs metadata.name");
    if (node.plugin == nullptr) return;
    if (const std::optional<Values> examples = examples_of(*node.entry))
      node.plugin->check(plugin_spec(node, *examples));
  }

  std::vector<std::string> unready_dependencies(const Node& node) const {
    std::vector<std::string> names;
    for (const std::size_t index : node.dependencies) {
      if (states_[index].phase != EntryState::Phase::ready) names.push_back(graph_.nodes[index].entry->name);
    }
    std::ranges::sort(names);
    return names;
  }

  // The pass knows the values of Secrets, but not what a plugin has made of them in another kind.
  void take_secrets(Attempt& attempt, const Json& value) const {
    attempt.took_secrets = true;
    if (value.is_string()) pass_.conceal(value.get_ref<const std::string&>());
    if (!value.is_structured()) return;
    for (const Json& part : value) take_secrets(attempt, part);
  }

  void evaluate_references(Attempt& attempt) const {
    std::map<std::string_view, const Output*> by_name;
    for (const std::size_t index : attempt.node.dependencies)
      by_name[graph_.nodes[index].entry->name] = &outputs_[index];
    std::map<std::string_view, bool> is_secret;
    for (const Reference& reference : attempt.node.entry->references) {
      if (pass_.stop_token().stop_requested()) throw Cancelled();
      if (reference.name.empty()) continue;
      const Output& source = *by_name.at(reference.resource);
      attempt.values[reference.name] = value_of(reference, source.object);
      is_secret[reference.name] = source.holds_secrets && !only_identifies(reference.path);
    }
    for (const auto& [name, value] : attempt.values) {
      if (is_secret[name]) take_secrets(attempt, *value);
    }
  }

  Json manifest_of(Attempt& attempt, const std::optional<Object>& live) const {
    const Node& node = attempt.node;
    if (node.plugin == nullptr) return substitute(*node.source, attempt.values);
    PluginInput input{
        .spec = plugin_spec(node, attempt.values), .namespace_ = bundle_.metadata.namespace_, .current = live};
    for (const std::size_t index : node.dependencies) {
      const Output& source = outputs_[index];
      input.dependencies[graph_.nodes[index].entry->name] = decode<Object>(source.object);
      if (source.holds_secrets) take_secrets(attempt, value_at(source.object, "data"));
    }
    return node.plugin->run(input, node.target.name);
  }

  const Bundle& bundle_;
  const Graph& graph_;
  PassBase& pass_;
  Access account_;
  const std::string& account_name_;
  ConfigHasher hasher_;
  std::vector<EntryState> states_;
  std::vector<Output> outputs_;
};

}  // namespace

Rollout roll_out(const Bundle& bundle, const Graph& graph, PassBase& pass, const Access& account,
                 const std::string& account_name) {
  return Roller(bundle, graph, pass, account, account_name).run();
}

}  // namespace skeg::bundles
