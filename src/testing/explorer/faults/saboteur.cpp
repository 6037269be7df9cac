#include "testing/explorer/faults/saboteur.hpp"

#include <algorithm>
#include <utility>

#include <skeg/model/codec.hpp>

#include "control/pass/preconditions.hpp"
#include "testing/manual_operator.hpp"

namespace skeg::detail {
namespace {

/// Not a std::exception, so that a reconciler's own handlers do not go on where a dead process could not.
struct SimulatedCrash {};

std::string type_of_write(const Call& call) {
  if (!call.path.empty()) return "raw request";
  return describe({.resource = call.resource,
                   .verb = call.verb,
                   .subresource = call.subresource,
                   .patch_type = call.patch_type,
                   .cluster = call.cluster});
}

bool is_conditional(const Call& call) {
  if (!call.path.empty() || call.body.empty()) return false;
  return !required_version(call, parse_json(call.body)).value_or("").empty();
}

}  // namespace

Client Saboteur::meddling(const Client& client) {
  return intercepted(client, [self = shared_from_this()](Call& call, const Next& next) {
    return is_change(call) && self->is_target(call) ? self->strike(call, next) : next(call);
  });
}

void Saboteur::begin_stage(std::size_t stage) {
  const std::scoped_lock lock(mutex_);
  stage_ = stage;
  stage_writes_.clear();
}

std::vector<NumberedWrite> Saboteur::stage_writes() const {
  const std::scoped_lock lock(mutex_);
  return stage_writes_;
}

void Saboteur::begin_pass(std::function<void()> cut_off) {
  const std::scoped_lock lock(mutex_);
  cut_off_ = std::move(cut_off);
}

Saboteur::PassWrites Saboteur::end_pass() {
  const std::scoped_lock lock(mutex_);
  cut_off_ = nullptr;
  return std::exchange(pass_, {});
}

bool Saboteur::has_fired() const {
  const std::scoped_lock lock(mutex_);
  return fired_;
}

bool Saboteur::is_target(const Call& call) {
  const std::scoped_lock lock(mutex_);
  if (!cut_off_) return false;
  const std::string type = type_of_write(call);
  const auto number = static_cast<std::size_t>(std::ranges::count(stage_writes_, type, &NumberedWrite::type)) + 1;
  stage_writes_.push_back({.type = type, .number = number, .conditional = is_conditional(call)});
  pass_.lines.push_back(describe_in(ledger_->admin_of("").default_namespace(), call));
  return stage_ == fault_.stage && type == fault_.target && number == fault_.number;
}

Reply Saboteur::strike(Call& call, const Next& next) {
  if (fault_.kind == Fault::Kind::conflict) return collide(call, next);
  try {
    if (fault_.kind != Fault::Kind::crash_before) next(call);
  } catch (const ApiError&) {  // NOLINT(bugprone-empty-catch): a refusal is lost like any other reply.
  }
  if (fault_.kind == Fault::Kind::lost_reply) {
    fire("the reply is lost");
    throw TransportError(describe(call) + ": the fault explorer dropped the reply", true);
  }
  fire(fault_.kind == Fault::Kind::crash_before ? "a crash before it is sent" : "a crash before the reply");
  std::unique_lock lock(mutex_);
  pass_.crashed = true;
  const std::function<void()> cut_off = cut_off_;
  lock.unlock();
  if (cut_off) cut_off();
  throw SimulatedCrash{};
}

// A made-up 409 would come without the watch event that always follows a real one, and so blame correct code.
Reply Saboteur::collide(Call& call, const Next& next) {
  const Client rival = ledger_->client_of(Actor::scenario, call.cluster);
  for (const Json& value : {Json("yes"), Json(nullptr)}) {
    const Json labels{{"skeg.dev/conflict", value}};
    rival.of(call.resource).patch(call.key, Patch::merge({{"metadata", {{"labels", labels}}}}));
  }
  try {
    return next(call);
  } catch (const ApiError& error) {
    if (error.code() == 409 || error.code() == 422) fire("a conflict");  // A JSON patch's failed test gives 422.
    throw;
  }
}

void Saboteur::fire(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  fired_ = true;
  pass_.lines.push_back("FAULT: " + line);
}

}  // namespace skeg::detail
