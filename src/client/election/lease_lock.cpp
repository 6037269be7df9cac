#include "client/election/lease_lock.hpp"

#include <array>
#include <cstdint>
#include <random>
#include <utility>

#include <unistd.h>

#include <skeg/model/codec.hpp>
#include <skeg/model/detail/format.hpp>

namespace skeg::detail {

Call lease_call(Verb verb, const Key& key, Instant deadline) {
  return {.resource = {.group = "coordination.k8s.io", .version = "v1", .kind = "Lease", .plural = "leases"},
          .verb = verb,
          .key = key,
          .retry = false,
          .deadline = deadline};
}

LeaseRecord lease_record_of(const Json& lease) {
  const auto spec = lease.value("spec", Json::object());
  const auto time = [&](const char* name) {
    const auto value = spec.value(name, Json{});
    return value.is_string() ? MicroTime::parse(value.get<std::string>()) : MicroTime{};
  };
  return {.holder = spec.value("holderIdentity", ""),
          .duration_seconds = spec.value("leaseDurationSeconds", 0),
          .acquired = time("acquireTime"),
          .renewed = time("renewTime"),
          .transitions = spec.value("leaseTransitions", 0)};
}

void set_lease_record(Json& lease, const LeaseRecord& record) {
  auto& spec = lease["spec"];
  spec["holderIdentity"] = record.holder;
  spec["leaseDurationSeconds"] = record.duration_seconds > 0 ? Json(record.duration_seconds) : Json{};
  spec["acquireTime"] = record.acquired.empty() ? Json{} : Json(record.acquired.str());
  spec["renewTime"] = record.renewed.str();
  spec["leaseTransitions"] = record.transitions;
}

std::string unique_identity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::random_device random;
  return detail::format("{}_{:016x}", host.data(), std::uniform_int_distribution<std::uint64_t>{}(random));
}

LeaseLock::LeaseLock(Key key, ElectionOptions options)
    : key_(std::move(key)), identity_(options.identity), machine_(std::move(options)) {}

void LeaseLock::try_hold(const Client& client, Instant deadline) {
  if (now() < machine_.held_until() && claim(client, deadline)) return;
  read(client, deadline);
  claim(client, deadline);
}

void LeaseLock::release(const Client& client, Instant deadline) {
  // A renewal that was cut short may still land between the read and the write.
  constexpr int attempts = 3;
  for (int attempt = 0; attempt < attempts && may_be_ours_; ++attempt) {
    read(client, deadline);
    if (const auto record = machine_.release(MicroTime::now()); record && write(client, *record, deadline)) {
      machine_.observed(record, now());
      may_be_ours_ = false;
    }
  }
}

void LeaseLock::read(const Client& client, Instant deadline) {
  try {
    auto lease = parse_json(send(client, lease_call(Verb::get, key_, deadline)).body);
    machine_.observed(lease_record_of(lease), now());
    lease_ = std::move(lease);
  } catch (const ApiError& error) {
    if (error.code() != 404) throw;
    machine_.observed(std::nullopt, now());
    lease_ = nullptr;
  }
  may_be_ours_ = machine_.holder() == identity_;
}

bool LeaseLock::claim(const Client& client, Instant deadline) {
  const auto sent = now();
  const auto record = machine_.claim(sent, MicroTime::now());
  if (!record) return false;
  may_be_ours_ = true;
  if (!write(client, *record, deadline)) return false;
  machine_.claimed(*record, sent);
  return true;
}

bool LeaseLock::write(const Client& client, const LeaseRecord& record, Instant deadline) {
  const bool exists = !lease_.is_null();
  auto call = lease_call(exists ? Verb::update : Verb::create, key_, deadline);
  Json lease = lease_;
  if (!exists)
    lease = {{"apiVersion", call.resource.api_version()}, {"kind", "Lease"}, {"metadata", {{"name", key_.name}}}};
  set_lease_record(lease, record);
  call.body = lease.dump();
  try {
    lease_ = parse_json(send(client, std::move(call)).body);
    return true;
  } catch (const ApiError& error) {
    if (error.code() == 409 || (exists && error.code() == 404)) return false;
    throw;
  }
}

}  // namespace skeg::detail
