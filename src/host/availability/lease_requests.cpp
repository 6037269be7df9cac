#include "host/availability/lease_requests.hpp"

#include <algorithm>
#include <charconv>

#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>

#include "client/election/lease_lock.hpp"
#include "host/availability/lease_names.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

using Kind = LeaseRequest::Kind;

StoredLease stored_lease(const Json& object) {
  const Json& metadata = member(object, "metadata");
  StoredLease lease{.name = text_at(metadata, "name"),
                    .version = text_at(metadata, "resourceVersion"),
                    .record = lease_record_of(object)};
  const std::string count = text_member(member(metadata, "labels"), lease_shards_label);
  std::from_chars(count.data(), count.data() + count.size(), lease.shard_count);
  return lease;
}

Json step(const char* operation, const char* path, Json value) {
  return {{"op", operation}, {"path", path}, {"value", std::move(value)}};
}

Json body_of(const std::string& operator_name, const LeaseRequest& request) {
  const StoredLease& lease = request.lease;
  if (request.kind == Kind::remove) return {{"preconditions", {{"resourceVersion", lease.version}}}};
  if (request.kind == Kind::touch) {
    return Json::array({step("test", "/spec/holderIdentity", lease.record.holder),
                        step("test", "/spec/leaseDurationSeconds", lease.record.duration_seconds),
                        step("add", "/spec/renewTime", lease.record.renewed.str())});
  }
  const Json labels{{lease_operator_label, operator_name}, {lease_shards_label, std::to_string(lease.shard_count)}};
  Json body{{"apiVersion", "coordination.k8s.io/v1"},
            {"kind", "Lease"},
            {"metadata", {{"name", lease.name}, {"labels", labels}}}};
  if (!lease.version.empty()) body["metadata"]["resourceVersion"] = lease.version;
  set_lease_record(body, lease.record);
  return body;
}

}  // namespace

std::vector<StoredLease> list_leases(const Client& client, const std::string& operator_name, Instant deadline) {
  Call call = lease_call(Verb::list, {client.default_namespace(), ""}, deadline);
  call.query = {{"labelSelector", Selector(Labels{{lease_operator_label, operator_name}}).str()}};
  const Json list = parse_json(send(client, std::move(call)).body);
  std::vector<StoredLease> leases;
  for (const Json& item : member(list, "items")) leases.push_back(stored_lease(item));
  if (std::ranges::count(leases, operator_name, &StoredLease::name) > 0) return leases;

  try {  // A gate that a leader made has no label.
    leases.push_back(stored_lease(parse_json(send(client, lease_call(Verb::get, operator_name, deadline)).body)));
  } catch (const ApiError& error) {
    if (error.code() != 404) throw;
  }
  return leases;
}

bool write_lease(const Client& client, const std::string& operator_name, const LeaseRequest& request,
                 Instant deadline) {
  const bool creates = request.kind == Kind::put && request.lease.version.empty();
  const Verb change = request.kind == Kind::remove ? Verb::remove : Verb::patch;
  Call call = lease_call(creates ? Verb::create : change, request.lease.name, deadline);
  if (request.kind == Kind::touch) call.patch_type = PatchType::json;
  call.body = body_of(operator_name, request).dump();
  try {
    send(client, std::move(call));
    return true;
  } catch (const ApiError& error) {
    const bool test_failed = request.kind == Kind::touch && error.code() == 422;
    if (error.code() == 409 || (error.code() == 404 && !creates) || test_failed) return false;
    throw;
  }
}

}  // namespace skeg::detail
