#include "control/events/recorder.hpp"

#include <algorithm>
#include <utility>

#include <skeg/client/log.hpp>
#include <skeg/model/detail/codec.hpp>
#include <skeg/model/time.hpp>

#include "client/requests/call.hpp"
#include "support/text/utf8.hpp"

namespace skeg::detail {
namespace {

using Delivery = EventSeries::Result;

// The same for every attempt, so that a create whose reply was lost is not made twice.
std::string event_name(const EventSeries::Write& write) {
  constexpr std::size_t longest_stem = 200;
  std::string stem = write.occurrence.object.name.substr(0, longest_stem);
  for (char& c : stem) {  // The names of Roles and the like allow more than those of Events.
    if ((c < 'a' || c > 'z') && (c < '0' || c > '9')) c = '-';
  }
  stem.erase(0, stem.find_first_not_of('-'));
  stem.erase(stem.find_last_not_of('-') + 1);
  std::string content = write.occurrence.reason + write.occurrence.note;
  for (const auto& [name, value] : write.occurrence.annotations) content += value;
  const std::size_t salt = std::hash<std::string>{}(content) & 0xffffU;
  return format("{}.{:x}{:04x}", stem.empty() ? "event" : stem, write.first.time_since_epoch().count(), salt);
}

Call call_for(const EventSeries::Write& write, const std::string& instance) {
  constexpr std::size_t longest_instance = 128;
  const Occurrence& event = write.occurrence;
  Call call{.resource = {.group = "events.k8s.io", .version = "v1", .kind = "Event", .plural = "events"},
            .verb = write.exists ? Verb::patch : Verb::create,
            .key = {event.object.namespace_.empty() ? "default" : event.object.namespace_, event_name(write)},
            .field_manager = event.controller};
  Json body = Json::object();
  if (!write.exists) {
    body = {{"apiVersion", "events.k8s.io/v1"},
            {"kind", "Event"},
            {"metadata", {{"name", call.key.name}}},
            {"eventTime", MicroTime(write.first).str()},
            {"type", event.warning ? "Warning" : "Normal"},
            {"reason", event.reason},
            {"action", event.action},
            {"note", event.note},
            {"reportingController", event.controller},
            {"reportingInstance", to_valid_utf8(instance, longest_instance)},
            {"regarding",
             {{"apiVersion", event.api_version},
              {"kind", event.kind},
              {"namespace", event.object.namespace_},
              {"name", event.object.name},
              {"uid", event.uid}}}};
    if (!event.annotations.empty()) body["metadata"]["annotations"] = event.annotations;
  }
  if (write.count > 1) body["series"] = {{"count", write.count}, {"lastObservedTime", MicroTime(write.last).str()}};
  call.body = dump_json(body);
  return call;
}

bool is_namespace_going(const ApiError& error) { return error.refusal() == ApiError::Refusal::namespace_terminating; }

// A namespace that is being deleted takes no Event, and would not keep one. A warning must outlast it.
void deliver(const EventSeries::Write& write, const std::string& instance, const Client& client) {
  Call call = call_for(write, instance);
  try {
    send(client, call);
  } catch (const ApiError& error) {
    if (!write.occurrence.warning || write.exists || (!is_namespace_going(error) && error.code() != 404)) throw;
    call.key.namespace_ = client.default_namespace();
    send(client, std::move(call));
  }
}

}  // namespace

void EventRecorder::record(const Occurrence& occurrence, std::function<bool()> allowed) {
  std::unique_lock lock(mutex_);
  if (flushing_) return;
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  const bool accepted = series_.add(occurrence, std::move(allowed), now(), std::chrono::system_clock::now());
  ++recorded_;
  changed_.notify_all();
  lock.unlock();
  if (!accepted) Log().debug("dropped the Event {}: too many wait to be sent", occurrence.reason);
}

void EventRecorder::stop(Instant deadline) {
  std::jthread thread;  // Joined once the lock is released.
  std::unique_lock lock(mutex_);
  flushing_ = true;
  changed_.notify_all();
  changed_.wait_until(lock, deadline, [&] { return !thread_.joinable() || (!writing_ && !series_.next_due()); });
  thread = std::move(thread_);
}

void EventRecorder::run(const std::stop_token& stop) {
  const Client client = client_.with_stop_token(stop);
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::optional<Instant> due = series_.next_due();
    if (!due || (*due > now() && !flushing_)) {
      changed_.wait_until(lock, stop, due.value_or(now() + std::chrono::hours{1}),
                          [&, seen = recorded_] { return recorded_ != seen || (due && flushing_); });
      continue;
    }
    const EventSeries::Write write = series_.take();
    writing_ = true;
    lock.unlock();
    const Delivery result = send_one(write, client);
    lock.lock();
    writing_ = false;
    series_.finish(write, result == Delivery::failed && flushing_ ? Delivery::abandoned : result, now());
    changed_.notify_all();
  }
}

Delivery EventRecorder::send_one(const EventSeries::Write& write, const Client& client) {
  if (!write.allowed()) return Delivery::abandoned;
  try {
    deliver(write, instance_, client);
    return Delivery::stored;
  } catch (const ApiError& error) {
    if (error.code() == 409) return Delivery::stored;
    if (error.code() == 404) return write.exists ? Delivery::vanished : Delivery::abandoned;
    if (error.code() == 429 || error.code() >= 500) return Delivery::failed;
    if (!is_namespace_going(error) && std::exchange(logged_failure_, error.reason()) != error.reason()) {
      Log().warning("cannot send the Event {}: {}", write.occurrence.reason, error.what());
    }
    return Delivery::abandoned;
  } catch (const Error& error) {
    Log().debug("cannot send the Event {}: {}", write.occurrence.reason, error.what());
    return Delivery::failed;
  }
}

}  // namespace skeg::detail
