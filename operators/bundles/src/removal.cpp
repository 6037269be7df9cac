#include "bundles/src/removal.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <skeg/model/duration.hpp>

#include "support/text/json.hpp"

namespace skeg::bundles {
namespace {

std::string title_of(const Child& child) {
  return "the " + child.resource.kind + " " + detail::json_quoted(child.metadata.name);
}

bool is_terminating(const Child& child) { return !child.metadata.deletionTimestamp.empty(); }

/// Whether its going involves no program that could still need its dependencies.
bool is_inert(const Child& child) {
  const bool is_data =
      child.resource.group.empty() && (child.resource.kind == "ConfigMap" || child.resource.kind == "Secret");
  return is_data && std::ranges::all_of(child.metadata.finalizers,
                                        [](const std::string& name) { return name == "foregroundDeletion"; });
}

/// False if the request failed, or if the child has changed, in which case another pass is on its way.
bool try_request(Removal& removal, const std::function<void()>& request) {
  std::optional<Failure> failure;
  try {
    request();
    return true;
  } catch (const ApiError& error) {
    if (error.code() == 404) return true;
    if (error.code() != 409)
      failure.emplace(error.what(), Failure::Class{.retriable = true, .denied = is_denial(error)});
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    failure.emplace(error.what(), Failure::Class{.retriable = true});
  }
  removal.complete = false;
  if (failure && (!removal.failure || (removal.failure->of().denied && !failure->of().denied)))
    removal.failure = failure;
  return false;
}

void set_deletion_stamp(const Client& objects, const ObjectMeta& metadata, const Json& stamp) {
  const Json annotations{{smith("deletionTimestamp"), stamp}};
  objects.patch(
      metadata.name,
      Patch::merge({{"metadata", {{"resourceVersion", metadata.resourceVersion}, {"annotations", annotations}}}}));
}

/// Stamps a child that has a delay and no stamp. Throws `Failure` if either cannot be read.
bool delay_is_over(const Child& child, PassBase& pass, const Client& account) {
  const auto& annotations = child.metadata.annotations;
  const auto delay_text = annotations.find(smith("deletionDelay"));
  if (delay_text == annotations.end() || is_terminating(child)) return true;
  Duration delay;
  try {
    delay = Duration::parse(delay_text->second);
  } catch (const ParseError&) {
    throw Failure(title_of(child) + " is kept, as its " + delay_text->first + " is not like \"1h30m\"");
  }

  Time stamp = pass.now();
  const auto stored = annotations.find(smith("deletionTimestamp"));
  if (stored != annotations.end()) {
    try {
      stamp = Time::parse(stored->second);
    } catch (const ParseError&) {
      throw Failure(title_of(child) + " is kept, as its " + stored->first + " is not an RFC 3339 time");
    }
  } else {
    set_deletion_stamp(account.of(child.resource), child.metadata, stamp.str());
  }
  // In floating point, since a stamp may lie at either end of the clock's range.
  using Seconds = std::chrono::duration<long double>;
  const Duration remaining =
      Seconds(stamp.point().time_since_epoch()) - Seconds(pass.now().time_since_epoch()) + Seconds(delay.value());
  if (stored != annotations.end() && remaining <= Duration{}) return true;
  pass.wake_after(remaining);
  return false;
}

}  // namespace

std::vector<Child> children_of(const Bundle& bundle, PassBase& pass, const Access& account, SmithKinds& smith_kinds) {
  std::vector<Child> children;
  std::set<std::string> searched;
  const auto search = [&](const Resource& resource, bool may_skip) {
    if (!resource.namespaced || !searched.insert(resource.full_name()).second) return;
    try {
      for (ObjectMeta& metadata : account.of(resource).owned_metadata()) {
        // A Bundle has no children by label.
        if (metadata.labels.contains("skeg.dev/owner-uid") || metadata.namespace_ != bundle.metadata.namespace_)
          continue;
        children.push_back({resource, std::move(metadata)});
      }
    } catch (const ApiError& error) {
      if (!error.kind_missing() && !may_skip) throw;
      if (is_denial(error)) smith_kinds.set_aside(resource, bundle.metadata.uid, pass.now() + std::chrono::minutes{1});
    } catch (const NotReady& error) {
      // The Bundle is woken when the kind can be listed, unless it has gone by then.
      if (!may_skip || (error.is_loading() && !bundle.metadata.deletionTimestamp.empty())) throw;
    }
  };
  // What a terminating Bundle misses, the garbage collector deletes.
  for (const Resource& resource : pass.child_kinds()) search(resource, !bundle.metadata.deletionTimestamp.empty());
  for (const Resource& resource : smith_kinds.all(pass, bundle.metadata.uid)) search(resource, true);
  std::ranges::sort(children, {}, [](const Child& child) {
    return std::tie(child.resource.group, child.resource.version, child.resource.kind, child.metadata.name);
  });
  return children;
}

std::vector<Child> unlisted(std::vector<Child> children, const Graph& graph) {
  std::set<ObjectId> listed;
  for (const Node& node : graph.nodes) listed.insert(node.target.id());
  std::erase_if(children, [&](const Child& child) {
    return listed.contains({child.resource.group, child.resource.kind, child.metadata.name});
  });
  return children;
}

// The order comes from the owner references, since entries that have left the spec still have those.
Removal remove_in_order(const std::vector<Child>& children, const PassBase& pass, const Client& account,
                        const std::set<std::string>& spared) {
  Removal removal;
  const auto remove = [&](const Child& child) {
    if (spared.contains(child.metadata.uid)) return false;
    return is_terminating(child) || try_request(removal, [&] {
             // The version keeps a child that has just been orphaned or given a delay.
             const RemoveOptions options{.propagation = Propagation::foreground,
                                         .uid = child.metadata.uid,
                                         .resource_version = child.metadata.resourceVersion};
             if (account.of(child.resource).remove(child.metadata.name, options))
               pass.log().info("deleted {}", title_of(child));
           });
  };

  struct Held {
    const Child* child = nullptr;
    std::size_t dependants = 0;
  };
  std::map<std::string, Held> held;
  for (const Child& child : children) {
    held[child.metadata.uid].child = &child;
    for (const OwnerReference& owner : child.metadata.ownerReferences) ++held[owner.uid].dependants;
  }
  std::vector<const Child*> free;
  for (const Child& child : children) {
    if (held[child.metadata.uid].dependants == 0) free.push_back(&child);
  }

  bool some_linger = false;
  for (std::size_t next = 0; next < free.size(); ++next) {
    const Child& child = *free[next];
    if (!remove(child) || !is_inert(child)) {
      some_linger = true;
      continue;
    }
    for (const OwnerReference& owner : child.metadata.ownerReferences) {
      Held& dependency = held[owner.uid];
      if (--dependency.dependants == 0 && dependency.child != nullptr) free.push_back(dependency.child);
    }
  }
  for (const Child& child : children) {
    if (held[child.metadata.uid].dependants == 0 || is_terminating(child)) continue;
    if (some_linger) {
      removal.complete = false;
    } else {
      remove(child);  // Owner references that were written by hand may form a cycle.
    }
  }
  return removal;
}

Removal prune(const std::vector<Child>& children, PassBase& pass, const Client& account) {
  Removal delays;
  std::set<std::string> spared;
  for (const Child& child : children) {
    bool is_due = false;
    try_request(delays, [&] { is_due = delay_is_over(child, pass, account); });
    if (!is_due) spared.insert(child.metadata.uid);
  }
  Removal removal = remove_in_order(children, pass, account, spared);
  return delays.failure ? delays : removal;
}

void untangle_orphans(const Bundle& bundle, PassBase& pass, const Access& account) {
  const std::string mark =
      "Bundle.smith.atlassian.com/" + bundle.metadata.namespace_ + "/" + bundle.metadata.name + "/";
  std::vector<Child> orphans;
  std::set<std::string> uids;
  for (const Resource& resource : pass.child_kinds()) {
    account.of(resource).owned_metadata();  // Only the account's rights may start a watch, but it cannot list.
    for (ObjectMeta& metadata : pass.of(resource).list_metadata()) {
      const bool is_original = metadata.annotations["skeg.dev/child"].ends_with("/" + metadata.name);
      if (!is_original || !metadata.annotations["skeg.dev/owner"].starts_with(mark)) continue;
      uids.insert(metadata.uid);
      orphans.push_back({resource, std::move(metadata)});
    }
  }
  for (auto& [resource, metadata] : orphans) {
    const auto is_sibling = [&](const OwnerReference& owner) { return uids.contains(owner.uid); };
    if (std::erase_if(metadata.ownerReferences, is_sibling) == 0) continue;
    const Json changes{{"resourceVersion", metadata.resourceVersion},
                       {"ownerReferences", encode(metadata.ownerReferences)}};
    account.client().of(resource).patch(metadata.name, Patch::merge({{"metadata", changes}}));
  }
}

void withdraw_deletion_stamp(const Client& objects, const ObjectMeta& metadata) {
  if (metadata.annotations.contains(smith("deletionTimestamp"))) set_deletion_stamp(objects, metadata, nullptr);
}

}  // namespace skeg::bundles
