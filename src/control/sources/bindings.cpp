#include "control/sources/bindings.hpp"

#include <algorithm>

#include "control/sources/marks.hpp"

namespace skeg::detail {
namespace {

constexpr std::chrono::minutes first_list_limit{2};

// An object that holds one of these must be seen even after it has left the controller's selection.
std::vector<std::string> finalizers_to_follow(const ControllerSpec& spec) {
  if (spec.labels.empty() && spec.fields.empty()) return {};
  std::vector<std::string> names;
  names.reserve(spec.finalizers.size() + 1);
  for (const auto& [name, cleanup] : spec.finalizers) names.push_back(name);
  if (spec.may_have_children()) names.push_back(children_finalizer(spec.name));
  return names;
}

std::vector<std::string> sorted_unique(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace

WatchSource& Binding::source_for(const std::string& namespace_) const {
  for (WatchSource* source : sources) {
    if (source->scope().covers_namespace(namespace_)) return *source;
  }
  throw UsageError(
      format("{} in the namespace \"{}\" are not watched: add --watch-namespace {}, or set .namespace_ where "
             "the kind is declared",
             kind.resource.full_name(), namespace_, namespace_));
}

Bindings::Bindings(const ControllerSpec& spec, Hub& hub, std::vector<std::string> namespaces)
    : spec_(spec),
      hub_(hub),
      namespaces_(sorted_unique(std::move(namespaces))),
      primary_(bind(*spec.kind, {.labels = spec.labels, .fields = spec.fields}, finalizers_to_follow(spec))) {
  for (const Use& use : spec.uses) {
    Binding& binding = declared_.emplace_back(bind(*use.kind, use.cache));
    binding.use = &use;
    for (WatchSource* source : binding.sources) {
      for (const Indexer& index : use.indexes) source->add_indexer({index_name(index.name), index.type, index.values});
      for (std::size_t i = 0; i < use.mappings.size(); ++i) {
        source->add_indexer({mapping_name(i), use.mappings[i].type, use.mappings[i].values});
      }
    }
  }
}

Engine::Controller Bindings::policy() const {
  Engine::Controller policy{.spec_changes_only = spec_.spec_changes_only, .selects_by_labels = !spec_.labels.empty()};
  if (spec_.period) policy.queue.period = spec_.period->value();
  for (const WatchSource* source : primary_.sources) policy.primary.push_back(source->id());
  for (const Binding& binding : declared_) {
    for (const WatchSource* source : binding.sources) {
      policy.needed.push_back(source->id());
      if (binding.use->owns) policy.owned.push_back(source->id());
      for (std::size_t i = 0; i < binding.use->mappings.size(); ++i)
        policy.mapped.push_back({source->id(), mapping_name(i)});
    }
  }
  return policy;
}

std::vector<WatchSource*> Bindings::sources() const {
  std::vector<WatchSource*> all = primary_.sources;
  for (const Binding& binding : declared_) all.insert(all.end(), binding.sources.begin(), binding.sources.end());
  return all;
}

const Binding& Bindings::find(const KindInfo& kind, bool metadata_only, const std::stop_token& stop) {
  if (&kind.type != &type_of<Object>()) {
    for (const Binding& binding : declared_) {
      if (binding.kind.resource == kind.resource) return binding;
    }
    if (primary_.kind.resource == kind.resource) return primary_;
    throw UsageError(format("the controller {0} uses {1} without declaring it: add .reads<{1}>() or .owns<{1}>()",
                            spec_.name, kind.resource.kind));
  }
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find_if(untyped_, [&](const Binding& binding) {
    return binding.kind.resource == kind.resource && (metadata_only || !binding.sources[0]->scope().metadata_only);
  });
  const Binding& binding =
      known != untyped_.end() ? *known : untyped_.emplace_back(bind(kind, {.on_demand = metadata_only}));
  lock.unlock();
  hub_.await_synced(binding.sources, now() + first_list_limit, stop);
  return binding;
}

bool Bindings::is_new(const KindInfo& kind) {
  if (&kind.type != &type_of<Object>()) return false;
  const std::scoped_lock lock(mutex_);
  return std::ranges::none_of(untyped_, [&](const Binding& binding) { return binding.kind.resource == kind.resource; });
}

Binding Bindings::bind(const KindInfo& kind, const CacheOptions& options, const std::vector<std::string>& finalizers) {
  if (!kind.resource.namespaced && !options.namespace_.empty()) {
    throw UsageError("a " + kind.resource.kind + " has no namespace, so remove namespace_ from its cache's options");
  }
  std::vector<std::string> namespaces = options.namespace_.empty() ? namespaces_ : std::vector{options.namespace_};
  if (namespaces.empty() || !kind.resource.namespaced) namespaces = {""};
  Binding binding{.kind = kind};
  for (const std::string& namespace_ : namespaces) {
    binding.sources.push_back(&hub_.open({.resource = kind.resource,
                                          .namespace_ = namespace_,
                                          .labels = options.labels,
                                          .fields = options.fields,
                                          .finalizers = finalizers,
                                          .protobuf_type = kind.builtin ? &kind.type : nullptr,
                                          .metadata_only = options.on_demand}));
  }
  return binding;
}

}  // namespace skeg::detail
