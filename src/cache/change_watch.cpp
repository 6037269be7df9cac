#include "cache/change_watch.hpp"

#include <utility>

namespace skeg::detail {
namespace {

Scope scope_of(const Client& client, const ChangeWatch::Options& options) {
  Scope scope{.resource = options.resource, .metadata_only = true};
  if (options.resource.namespaced) scope.namespace_ = client.default_namespace();
  if (!options.name.empty())
    scope.fields = FieldSelector{}.where("metadata.name", FieldSelector::Op::equals, options.name);
  return scope;
}

}  // namespace

ChangeWatch::ChangeWatch(const Client& client, Options options)
    : options_(std::move(options)),
      intake_(scope_of(client, options_)),
      reflector_(client, shared_watch_thread(client), intake_, *this, {.streaming = options_.name.empty()}) {}

void ChangeWatch::end_list(std::vector<RecordPtr> records, std::string /*version*/) {
  counted_.clear();
  for (const RecordPtr& record : records) {
    if (counts(record)) counted_.insert(record->key);
  }
  listed_ = true;
  options_.on_change();
}

void ChangeWatch::observe(const Observation& observation) { note(observation.key, counts(observation.record)); }

void ChangeWatch::report(const Freshness& /*freshness*/, const std::exception_ptr& error) {
  if (error && options_.on_failure) options_.on_failure(error);
}

void ChangeWatch::note(const Key& key, bool counted) {
  const bool had_none = counted_.empty();
  counted ? void(counted_.insert(key)) : void(counted_.erase(key));
  if (!options_.counts || counted_.empty() != had_none) options_.on_change();
}

}  // namespace skeg::detail
