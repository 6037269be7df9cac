#include "cache/reflector.hpp"

#include <algorithm>
#include <utility>

#include <skeg/client/log.hpp>

#include "model/types/stored.hpp"
#include "support/exception_text.hpp"
#include "support/sleep.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
using Action = ListWatch::Action;
using Failure = ListWatch::Failure;

constexpr int page_size = 500;
constexpr auto shortest_watch = 5min;  // Up to twice this, as in client-go, so that watches do not renew together.

bool is_too_new(const ApiError& error) {
  const auto names_it = [](const StatusCause& cause) { return cause.reason == "ResourceVersionTooLarge"; };
  const Status& status = error.status();
  return (status.details && std::ranges::any_of(status.details->causes, names_it)) ||
         status.message.find("Too large resource version") != std::string::npos;
}

Failure classify(const ApiError& error, Action action) {
  const int code = error.code();
  if (action == Action::stream && (code == 400 || code == 422 || code == 500 || code == 504)) return Failure::refused;
  return code == 410 || code == 404 || is_too_new(error) ? Failure::history_lost : Failure::other;
}

}  // namespace

Query query_for(const Scope& scope) {
  const bool server_selects = scope.finalizers.empty();
  return {.resource = scope.resource,
          .namespace_ = scope.namespace_,
          .label_selector = server_selects ? scope.labels.str() : "",
          .field_selector = server_selects ? scope.fields.str() : "",
          .protobuf = scope.protobuf_type != nullptr,
          .metadata_only = scope.metadata_only};
}

bool is_setup_error(const std::exception_ptr& error) {
  if (!error) return false;
  try {
    std::rethrow_exception(error);
  } catch (const ApiError& refusal) {
    return refusal.code() < 500 && refusal.code() != 410 && refusal.code() != 429;
  } catch (...) {
    return true;
  }
}

Reflector::Reflector(Client client, Intake& intake, ReflectorSink& sink, const ListWatch::Options& options)
    : client_(std::move(client)),
      intake_(intake),
      sink_(sink),
      query_(query_for(intake.scope())),
      machine_(options),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Reflector::relist() {
  const std::scoped_lock lock(mutex_);
  relist_wanted_ = true;
  request_stop_.request_stop();
}

void Reflector::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::stop_source request_stop;
    std::unique_lock lock(mutex_);
    request_stop_ = request_stop;
    const bool relist = std::exchange(relist_wanted_, false);
    lock.unlock();
    if (relist) {
      machine_.relist();
      if (!machine_.freshness().broken) sink_.report(machine_.freshness(), nullptr);
    }
    const std::stop_callback on_stop(stop, [&] { request_stop.request_stop(); });
    const ListWatch::Step step = machine_.next(now());
    if (step.not_before > now()) sleep_until(step.not_before, request_stop.get_token());
    try {
      if (!request_stop.stop_requested()) perform(step, client_.with_stop_token(request_stop.get_token()));
    } catch (...) {
      if (!request_stop.stop_requested()) fail(machine_.action());
    }
  }
}

void Reflector::perform(const ListWatch::Step& step, const Client& client) {
  switch (step.action) {
    case Action::stream:
      return watch(client, "", true);
    case Action::list:
      return list(client);
    case Action::verify:
      return verify(client);
    case Action::watch:
      return watch(client, step.version, false);
  }
}

void Reflector::list(const Client& client) {
  sink_.begin_list();
  std::vector<RecordPtr> records;
  std::string token;
  std::string version;
  do {
    Page page = list_page(client, query_, page_size, token);
    for (const std::string_view item : page.items) collect(page.format, item, records);
    token = std::move(page.continue_token);
    version = std::move(page.resource_version);
  } while (!token.empty());
  finish_list(std::move(records), version);
}

void Reflector::verify(const Client& client) { machine_.verified(current_version(client, query_)); }

void Reflector::watch(const Client& client, const std::string& version, bool with_initial_events) {
  if (with_initial_events) sink_.begin_list();
  WatchStream stream(client, query_,
                     {.resource_version = version,
                      .timeout = shortest_watch * (1 + jitter()),
                      .send_initial_events = with_initial_events});
  machine_.watch_opened(now());
  if (!with_initial_events || receive_initial_events(stream)) {
    worked_once_ = true;
    if (!std::exchange(logged_failure_, {}).empty()) Log().info("watching {} again", intake_.scope().str());
    sink_.report(machine_.freshness(), nullptr);
    while (const auto event = stream.next(machine_.relist_due())) receive(*event);
  }
  machine_.watch_closed(now(), jitter());
  sink_.report(machine_.freshness(), nullptr);
}

bool Reflector::receive_initial_events(WatchStream& stream) {
  std::vector<RecordPtr> records;
  // A server or proxy that ignores the request for a closing bookmark must not keep the cache empty for ever.
  while (const auto event = stream.next(now() + 30s)) {
    if (event->type == WatchEvent::Type::added) {
      collect(event->format, event->object, records);
      continue;
    }
    if (event->type != WatchEvent::Type::bookmark) return false;
    const ObjectMeta bookmark = read_metadata(event->format, event->object);
    if (!bookmark.annotations.contains("k8s.io/initial-events-end")) continue;
    finish_list(std::move(records), bookmark.resourceVersion);
    return true;
  }
  return false;
}

void Reflector::receive(const WatchEvent& event) {
  if (event.type == WatchEvent::Type::added || event.type == WatchEvent::Type::modified) {
    const Observation observation = intake_.from_watch(event.format, event.object, nullptr);
    machine_.advanced(observation.version);
    if (event.type == WatchEvent::Type::added) shrinkage_.added();
    return sink_.observe(observation);
  }
  ObjectMeta metadata = read_metadata(event.format, event.object);
  machine_.advanced(metadata.resourceVersion);
  if (event.type == WatchEvent::Type::bookmark) return sink_.observe_bookmark(std::move(metadata.resourceVersion));
  sink_.observe_deletion(
      {.key = {metadata.namespace_, metadata.name}, .uid = metadata.uid, .version = metadata.resourceVersion});
  if (shrinkage_.removed()) give_back_memory();
}

void Reflector::collect(Format format, std::string_view bytes, std::vector<RecordPtr>& records) {
  Observation observation = intake_.from_watch(format, bytes, [&](const Key& key) { return sink_.find(key); });
  if (observation.record) records.push_back(std::move(observation.record));
}

void Reflector::finish_list(std::vector<RecordPtr> records, const std::string& version) {
  Log().debug("listed {} {}", records.size(), intake_.scope().str());
  const bool was_large = shrinkage_.listed(records.size());
  sort_by_key(records);
  sink_.end_list(std::move(records), version);
  machine_.listed(version, now());
  if (was_large) give_back_memory();
}

void Reflector::fail(Action action) {
  Failure failure = Failure::other;
  std::chrono::nanoseconds retry_after{};
  bool routine = false;
  try {
    throw;
  } catch (const ApiError& error) {
    failure = classify(error, action);
    retry_after = error.retry_after().value_or(Duration{}).value();
    routine = failure == Failure::refused || error.code() == 410;
  } catch (const ParseError&) {
    failure = Failure::history_lost;  // Resuming would only bring the same event again.
  } catch (...) {
    failure = Failure::other;
  }
  machine_.failed(failure, retry_after, now(), jitter());

  const std::string text = current_exception_text();
  if (routine) {
    Log().debug("listing {} again: {}", intake_.scope().str(), text);
  } else if (worked_once_ && logged_failure_ != text) {
    Log().warning("the watch of {} is broken, and will be retried: {}", intake_.scope().str(), text);
    logged_failure_ = text;
  }
  sink_.report(machine_.freshness(), routine ? nullptr : std::current_exception());
}

}  // namespace skeg::detail
