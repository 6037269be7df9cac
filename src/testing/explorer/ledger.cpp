#include "testing/explorer/ledger.hpp"

#include <skeg/model/codec.hpp>
#include <skeg/model/detail/format.hpp>
#include <skeg/model/json_fields.hpp>

#include "model/types/stored.hpp"
#include "support/text/json.hpp"
#include "testing/explorer/collector.hpp"
#include "testing/manual_operator.hpp"

namespace skeg::detail {
namespace {

Key target_key(const Call& call) { return {call.resource.namespaced ? call.key.namespace_ : "", call.key.name}; }

bool is_namespace(const Resource& resource) { return resource.full_name() == "namespaces"; }

}  // namespace

std::string LedgerObject::uid() const { return text_at(content, "metadata.uid"); }

Json send_if_present(const Client& client, Call call) {
  try {
    return parse_json(send(client, std::move(call)).body);
  } catch (const ApiError& error) {
    if (error.code() != 404) throw;
    return nullptr;
  }
}

void remove_outright(const Client& client, const LedgerObject& object) {
  client.of(object.resource).remove(object.key, {.grace_period = Duration{}});
  if (!object.content.at("metadata").contains("finalizers")) return;
  const Json no_finalizers{{"metadata", {{"finalizers", nullptr}}}};
  send_if_present(client,
                  {.resource = object.resource, .verb = Verb::patch, .key = object.key, .body = no_finalizers.dump()});
}

Client Ledger::recording(const Client& client, Actor actor) {
  return intercepted(client, [self = shared_from_this(), actor](Call& call, const auto& next) {
    if (!is_change(call) || !call.path.empty() || !call.cluster.empty()) return next(call);
    self->check(call);
    Reply reply = next(call);
    self->enter(call, reply, actor);
    return reply;
  });
}

void Ledger::check(const Call& call) {
  const Key key = target_key(call);
  const std::scoped_lock lock(mutex_);
  if ((call.verb == Verb::create && call.subresource.empty()) ||
      namespaces_.contains(is_namespace(call.resource) ? key.name : key.namespace_) ||
      objects_.contains({call.resource.full_name(), key})) {
    return;
  }
  if (call.verb != Verb::remove_all && !admin_.of(call.resource).get_metadata(key)) return;
  refusal_ = format(
      "cannot explore \"{}\": it changes what the run did not create, so the next run would start from another "
      "state; let the scenario create it",
      describe(call));
  throw UsageError(refusal_);
}

void Ledger::enter(const Call& call, const Reply& reply, Actor actor) {
  const std::scoped_lock lock(mutex_);
  written_.insert(call.resource.full_name());
  Key key = target_key(call);
  std::string new_uid;
  if (reply.code == 201 && call.subresource.empty()) {
    const ObjectMeta created = read_metadata(reply.format, reply.body);
    if (created.uid.empty()) return;  // A review, which is not stored.
    key.name = created.name;
    new_uid = created.uid;
    uids_.insert(created.uid);
    if (is_namespace(call.resource)) namespaces_.insert(created.name);
  }
  if (key.name.empty()) return;

  const LedgerObject blank{.resource = call.resource, .key = key, .order = objects_.size()};
  LedgerObject& entry = objects_.try_emplace({call.resource.full_name(), key}, blank).first->second;
  if (actor == Actor::operator_) entry.written_by_operator = true;
  if (actor == Actor::scenario) entry.scenario_managers.insert(call.field_manager);
  if (new_uid.empty()) return;
  if (actor == Actor::person && entry.maker != Actor::nobody) {
    entry.former_uid = entry.uid();
  } else {
    entry.maker = actor;
  }
  entry.content["metadata"]["uid"] = new_uid;
}

void Ledger::rethrow_refusal() const {
  const std::scoped_lock lock(mutex_);
  if (!refusal_.empty()) throw UsageError(refusal_);
}

std::set<std::string> Ledger::take_written() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(written_, {});
}

std::vector<LedgerObject> Ledger::read() const {
  const std::scoped_lock lock(mutex_);
  std::vector<LedgerObject> found;
  for (const auto& [id, entry] : objects_) {
    Json content = send_if_present(admin_, {.resource = entry.resource, .key = entry.key});
    if (!content.is_null()) found.emplace_back(entry).content = std::move(content);
  }
  return found;
}

bool Ledger::collect_garbage(const std::vector<LedgerObject>& objects) {
  const std::scoped_lock lock(mutex_);
  std::set<std::string> gone = uids_;
  for (const LedgerObject& object : objects) gone.erase(object.uid());
  return run_collector(admin_, objects, gone);
}

void Ledger::remove_everything() {
  for (const LedgerObject& object : read()) remove_outright(admin_, object);
  admin_.of({.version = "v1", .kind = "ServiceAccount", .plural = "serviceaccounts"}).remove("default");
  const std::scoped_lock lock(mutex_);
  for (const std::string& name : namespaces_) remove_namespace(name);
}

// The namespace controller may be absent, and takes seconds; the next run may need the name at once.
void Ledger::remove_namespace(const std::string& name) const {
  const Resource namespaces{.version = "v1", .kind = "Namespace", .plural = "namespaces", .namespaced = false};
  Json going = send_if_present(admin_, {.resource = namespaces, .verb = Verb::remove, .key = name});
  if (member(going, "kind") != "Namespace") return;
  going["spec"]["finalizers"] = Json::array();
  going["metadata"].erase("resourceVersion");
  send_if_present(
      admin_,
      {.resource = namespaces, .verb = Verb::update, .key = name, .subresource = "finalize", .body = going.dump()});
}

}  // namespace skeg::detail
