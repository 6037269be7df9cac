#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "cache/intake.hpp"
#include "cache/list_watch.hpp"
#include "cache/shrinkage.hpp"
#include "client/requests/call_driver.hpp"
#include "client/requests/watch_stream.hpp"
#include "net/link/loop_thread.hpp"

namespace skeg::detail {

/// Takes what a reflector receives. Called on the reflector's thread, one call at a time.
class ReflectorSink {
 public:
  virtual ~ReflectorSink() = default;

  virtual RecordPtr find(const Key& key) = 0;
  virtual void begin_list() = 0;
  /// They are in key order.
  virtual void end_list(std::vector<RecordPtr> records, std::string version) = 0;
  virtual void observe(const Observation& observation) = 0;
  virtual void observe_deletion(const Observation& observation) = 0;
  virtual void observe_bookmark(std::string version) = 0;

  /// `error` is why the watch is broken, if it is and that is known.
  virtual void report(const Freshness& freshness, const std::exception_ptr& error) = 0;

  /// Until the watch `has_worked`, whoever waits for the first list reports a failure.
  virtual bool wants_logged(const std::exception_ptr& /*failure*/, bool has_worked) { return has_worked; }

  /// As in `Store`. Without them the cache cannot be audited, and is listed again after an outage.
  virtual std::optional<std::vector<RecordPtr>> watched_records() { return std::nullopt; }
  virtual bool skip_to(const std::string& /*version*/) { return false; }

  /// How long to wait, in place of the backoff, when the server does not serve the kind.
  virtual std::optional<Duration> pause_while_unserved() { return std::nullopt; }

  /// Whether to get an empty list once the namespace is known to have gone, and the rights in it with it.
  virtual bool outlives_namespace() const { return false; }
};

inline const Resource namespace_resource{
    .version = "v1", .kind = "Namespace", .plural = "namespaces", .namespaced = false, .has_status = true};

/// What a reflector of this scope asks the server for.
Query query_for(const Scope& scope);

/// Whether trying again is unlikely to help a cache that has never been filled: a kind or a right is missing, or the
/// server is unreachable or not trusted.
bool is_setup_error(const std::exception_ptr& error);

/// Whether the server has said that it does not serve the kind.
bool is_kind_missing(const std::exception_ptr& error);

/// The HTTP status of a failure that is the server's answer, or 0.
int status_of(const std::exception_ptr& error);

/// Keeps one cache in step with the server, by making the requests that `ListWatch` asks for. It never waits, so any
/// number can share a thread.
class Reflector {
 public:
  /// `thread` is a watch thread of the client. `intake` and `sink` must outlive this. Reflectors of one thread can
  /// share an intake, each for one `namespace_` of its scope.
  Reflector(Client client, std::shared_ptr<LoopThread> thread, Intake& intake, ReflectorSink& sink,
            const ListWatch::Options& options, const std::string& namespace_ = {});
  ~Reflector();
  Reflector(const Reflector&) = delete;
  Reflector& operator=(const Reflector&) = delete;

  /// Abandons the current request and lists again at once. For any thread.
  void relist();

 private:
  // Each of these gives the time at which there is more to do, unless something arrives first.
  Instant advance();
  Instant begin_step();
  Instant await_reply();
  Instant follow_stream();

  std::string name() const;
  void ask(Call call);
  void take_page(const Page& page);
  void begin_audit(const std::string& cursor);
  void ask_for_audit(const std::string& continue_token);
  void take_audit_page(const Page& page);
  bool take_initial_event(const WatchEvent& event);
  Observation take_in(Format format, std::string_view bytes, const std::function<RecordPtr(const Key&)>& cached);
  void receive(const WatchEvent& event);
  void collect(Format format, std::string_view bytes);
  void finish_list(const std::string& version);
  void report_watching();
  void abandon_step();
  void fail();
  void ask_for_namespace();
  void report_failure(const std::exception_ptr& error);

  Client client_;
  Intake& intake_;
  ReflectorSink& sink_;
  const Scope scope_;
  const Query query_;
  ListWatch machine_;
  Shrinkage shrinkage_;
  bool worked_once_ = false;
  std::string logged_failure_;
  std::atomic<bool> relist_wanted_ = false;
  const std::shared_ptr<LoopThread> thread_;
  LoopThread::Task task_;

  // The step under way. Its request wakes the task, and so is declared after it.
  std::optional<BackgroundCall> request_;
  std::optional<WatchStream> stream_;
  Duration watch_life_;
  Instant watch_opened_{};
  std::vector<RecordPtr> listed_;
  std::optional<Audit> audit_;
  std::exception_ptr denial_;  // While the request is the one for the namespace.
  Instant last_initial_event_{};

  std::stop_callback<std::function<void()>> on_stop_;
};

}  // namespace skeg::detail
