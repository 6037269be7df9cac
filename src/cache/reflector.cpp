#include "cache/reflector.hpp"

#include <algorithm>
#include <utility>

#include <skeg/client/log.hpp>

#include "client/requests/session.hpp"
#include "model/types/stored.hpp"
#include "support/exception_text.hpp"
#include "support/system/heap.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
using Action = ListWatch::Action;
using Failure = ListWatch::Failure;

constexpr int page_size = 500;
constexpr int metadata_page_size = 2000;
constexpr auto shortest_watch = 5min;  // Up to twice this, as in client-go, so that watches do not renew together.

/// A server or proxy that ignores the request for a closing bookmark must not keep the cache empty for ever.
constexpr auto longest_pause_in_list = 30s;
/// After this many, the other watches of the thread have their turn.
constexpr int most_events_in_a_turn = 256;

constexpr auto watch_end_tolerance = 5s;

Scope narrowed(Scope scope, const std::string& namespace_) {
  if (!namespace_.empty()) scope.namespace_ = namespace_;
  return scope;
}

template <class Result, class Question>
Result ask_api_error(const std::exception_ptr& error, Question question) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const ApiError& refusal) {
    return std::invoke(question, refusal);
  } catch (...) {
    return {};
  }
  return {};
}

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
  const int code = status_of(error);
  return error && code < 500 && code != 410 && code != 429;
}

bool is_kind_missing(const std::exception_ptr& error) { return ask_api_error<bool>(error, &ApiError::kind_missing); }

int status_of(const std::exception_ptr& error) { return ask_api_error<int>(error, &ApiError::code); }

Reflector::Reflector(Client client, std::shared_ptr<LoopThread> thread, Intake& intake, ReflectorSink& sink,
                     const ListWatch::Options& options, const std::string& namespace_)
    : client_(std::move(client)),
      intake_(intake),
      sink_(sink),
      scope_(narrowed(intake.scope(), namespace_)),
      query_(query_for(scope_)),
      machine_(options),
      thread_(std::move(thread)),
      task_(*thread_, [this] { return advance(); }),
      on_stop_(stop_token_of(client_), [this] { task_.wake(); }) {
  task_.wake();
}

Reflector::~Reflector() {
  task_.stop();
  if (!logged_failure_.empty()) Log().info("the watch of {} is closed, and will not be retried", name());
}

std::string Reflector::name() const { return scope_.str() + cluster_suffix(View::of(client_).cluster); }

void Reflector::relist() {
  relist_wanted_ = true;
  task_.wake();
}

Instant Reflector::advance() try {
  if (relist_wanted_.exchange(false)) {
    abandon_step();
    machine_.relist();
    machine_.retry_at({});
    if (!machine_.freshness().broken) sink_.report(machine_.freshness(), nullptr);
  }
  if (stream_) return follow_stream();
  return request_ ? await_reply() : begin_step();
} catch (const Cancelled&) {
  abandon_step();
  sink_.report({}, std::current_exception());
  return Instant::max();
} catch (...) {
  fail();
  return now();
}

Instant Reflector::begin_step() {
  const ListWatch::Step step = machine_.next(now());
  if (step.not_before > now()) return step.not_before;
  const bool streams_list = step.action == Action::stream;
  if (streams_list || step.action == Action::list) sink_.begin_list();
  if (step.action == Action::list) {
    ask(page_call(query_, page_size));
  } else if (step.action == Action::verify) {
    ask(version_call(query_));
  } else if (step.action == Action::audit) {
    begin_audit(step.version);
    if (!request_) return now();
  } else {
    watch_life_ = shortest_watch * (1 + jitter());
    ask(watch_call(query_, {.resource_version = streams_list ? "" : step.version,
                            .timeout = watch_life_,
                            .send_initial_events = streams_list}));
  }
  return await_reply();
}

void Reflector::ask(Call call) {
  request_.emplace(client_, std::move(call), [this] { task_.wake_locked(); });
}

Instant Reflector::await_reply() {
  std::optional<Reply> reply = request_->advance();
  if (!reply) return request_->due();
  Call call = request_->call();
  request_.reset();
  if (denial_) {
    report_failure(std::exchange(denial_, nullptr));
  } else if (machine_.action() == Action::list) {
    take_page(read_page(call, *std::move(reply)));
  } else if (machine_.action() == Action::audit) {
    take_audit_page(read_page(call, *std::move(reply)));
  } else if (machine_.action() == Action::verify) {
    machine_.verified(read_page(call, *std::move(reply)).resource_version);
  } else {
    stream_.emplace(client_, std::move(call), *std::move(reply), watch_life_);
    watch_opened_ = last_initial_event_ = now();
    machine_.watch_opened(now());
    if (machine_.action() == Action::watch) report_watching();
  }
  return now();
}

void Reflector::take_page(const Page& page) {
  for (const std::string_view item : page.items) collect(page.format, item);
  if (page.continue_token.empty()) return finish_list(page.resource_version);
  ask(page_call(query_, page_size, page.continue_token));
}

void Reflector::begin_audit(const std::string& cursor) {
  // Metadata cannot tell what a selector in the client leaves out, and is all that a list of it would bring.
  auto cached = scope_.finalizers.empty() && !scope_.metadata_only ? sink_.watched_records() : std::nullopt;
  if (!cached) return machine_.audited({}, "", now());
  audit_.emplace(cursor, *std::move(cached));
  ask_for_audit("");
}

void Reflector::ask_for_audit(const std::string& continue_token) {
  Query query = query_;
  query.metadata_only = true;
  ask(page_call(query, metadata_page_size, continue_token));
}

void Reflector::take_audit_page(const Page& page) {
  for (const std::string_view item : page.items) {
    const ObjectMeta listed = read_metadata(page.format, item);
    audit_->compare({listed.namespace_, listed.name}, listed.uid, listed.resourceVersion);
  }
  if (!page.continue_token.empty() && !audit_->has_failed()) return ask_for_audit(page.continue_token);
  Audit::Result result = std::exchange(audit_, std::nullopt)->conclude(page.resource_version);
  if (result.verdict == Audit::Verdict::same && !sink_.skip_to(page.resource_version))
    result.verdict = Audit::Verdict::behind;
  machine_.audited(std::move(result), page.resource_version, now());
}

Instant Reflector::follow_stream() {
  for (int left = most_events_in_a_turn; left > 0; --left) {
    const bool listing = machine_.action() == Action::stream;
    const std::optional<WatchEvent> event = stream_->poll();
    if (event && !listing) receive(*event);
    if (event && (!listing || take_initial_event(*event))) continue;
    const Instant limit = listing ? last_initial_event_ + longest_pause_in_list : machine_.relist_due();
    if (!event && !stream_->has_ended() && now() < limit) return std::min(stream_->due(), limit);
    abandon_step();
    const auto lateness = now() - watch_opened_ - watch_life_.value();
    machine_.watch_closed(now(), jitter(), std::chrono::abs(lateness) < watch_end_tolerance);
    sink_.report(machine_.freshness(), nullptr);
    break;
  }
  return now();
}

// False if it has no place in a list.
bool Reflector::take_initial_event(const WatchEvent& event) {
  last_initial_event_ = now();
  if (event.type == WatchEvent::Type::added) collect(event.format, event.object);
  if (event.type != WatchEvent::Type::bookmark) return event.type == WatchEvent::Type::added;
  const ObjectMeta bookmark = read_metadata(event.format, event.object);
  if (bookmark.annotations.contains("k8s.io/initial-events-end")) {
    finish_list(bookmark.resourceVersion);
    report_watching();
  }
  return true;
}

void Reflector::report_watching() {
  worked_once_ = true;
  if (!std::exchange(logged_failure_, {}).empty()) Log().info("watching {} again", name());
  sink_.report(machine_.freshness(), nullptr);
}

Observation Reflector::take_in(Format format, std::string_view bytes,
                               const std::function<RecordPtr(const Key&)>& cached) {
  const auto& retouch = View::of(client_).retouch;
  if (retouch) return intake_.from_watch(format, (*retouch)(format, bytes), cached);
  return intake_.from_watch(format, bytes, cached);
}

void Reflector::receive(const WatchEvent& event) {
  if (event.type == WatchEvent::Type::added || event.type == WatchEvent::Type::modified) {
    const Observation observation = take_in(event.format, event.object, nullptr);
    machine_.advanced(observation.version);
    if (event.type == WatchEvent::Type::added) shrinkage_.added();
    return sink_.observe(observation);
  }
  ObjectMeta metadata = read_metadata(event.format, event.object);
  machine_.advanced(metadata.resourceVersion);
  if (event.type == WatchEvent::Type::bookmark) return sink_.observe_bookmark(std::move(metadata.resourceVersion));
  machine_.saw_deletion(metadata.uid);
  sink_.observe_deletion(
      {.key = {metadata.namespace_, metadata.name}, .uid = metadata.uid, .version = metadata.resourceVersion});
  if (shrinkage_.removed()) give_back_memory();
}

void Reflector::collect(Format format, std::string_view bytes) {
  task_.hurry();
  Observation observation = take_in(format, bytes, [&](const Key& key) { return sink_.find(key); });
  if (observation.record) listed_.push_back(std::move(observation.record));
}

void Reflector::finish_list(const std::string& version) {
  Log().debug("listed {} {}", listed_.size(), name());
  const bool was_large = shrinkage_.listed(listed_.size());
  sort_by_key(listed_);
  sink_.end_list(std::exchange(listed_, {}), version);
  machine_.listed(version, now());
  if (was_large) give_back_memory();
}

void Reflector::abandon_step() {
  request_.reset();
  stream_.reset();
  audit_.reset();
  denial_ = nullptr;
  listed_ = std::vector<RecordPtr>{};
}

void Reflector::fail() {
  const std::exception_ptr thrown = std::current_exception();
  if (const std::exception_ptr denial = denial_) {
    abandon_step();
    if (status_of(thrown) == 404) {
      sink_.end_list({}, "");
      machine_.relist();
    }
    return report_failure(denial);
  }
  const Action action = machine_.action();
  const bool list_broke_off = action == Action::stream && stream_;
  abandon_step();

  Failure failure = Failure::other;
  std::chrono::nanoseconds retry_after{};
  bool routine = false;
  try {
    throw;
  } catch (const ApiError& error) {
    failure = classify(error, action);
    retry_after = error.retry_after().value_or(Duration{}).value();
    routine = error.code() == 410;
  } catch (const ParseError&) {
    failure = Failure::history_lost;  // Resuming would only bring the same event again.
  } catch (...) {
    failure = Failure::other;
  }
  if (list_broke_off) failure = Failure::refused;
  routine = routine || failure == Failure::refused;
  machine_.failed(failure, retry_after, now(), jitter());

  if (routine) {
    Log().debug("listing {} again: {}", name(), current_exception_text());
  } else if (status_of(thrown) == 403 && !scope_.namespace_.empty() && sink_.outlives_namespace()) {
    denial_ = thrown;
  } else {
    return report_failure(thrown);
  }
  sink_.report(machine_.freshness(), nullptr);
  if (denial_) ask_for_namespace();
}

void Reflector::ask_for_namespace() {
  sink_.begin_list();
  ask({.resource = namespace_resource, .key = scope_.namespace_, .metadata_only = true, .retry = false});
}

void Reflector::report_failure(const std::exception_ptr& error) {
  const std::string text = exception_text(error);
  if (logged_failure_ != text && sink_.wants_logged(error, worked_once_)) {
    Log().warning("the watch of {} is broken, and will be retried: {}", name(), text);
    logged_failure_ = text;
  }
  sink_.report(machine_.freshness(), error);
  if (!is_kind_missing(error)) return;
  if (const auto pause = sink_.pause_while_unserved()) machine_.retry_at(now() + pause->value());
}

}  // namespace skeg::detail
