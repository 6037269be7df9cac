#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "cache/intake.hpp"
#include "cache/list_watch.hpp"
#include "cache/shrinkage.hpp"
#include "client/requests/watch_stream.hpp"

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
};

/// What a reflector of this scope asks the server for.
Query query_for(const Scope& scope);

/// Whether trying again is unlikely to help a cache that has never been filled: a kind or a right is missing, or the
/// server is unreachable or not trusted.
bool is_setup_error(const std::exception_ptr& error);

/// Keeps one cache in step with the server, on a thread of its own, by making the requests that `ListWatch` asks for.
class Reflector {
 public:
  /// `intake` and `sink` must outlive it.
  Reflector(Client client, Intake& intake, ReflectorSink& sink, const ListWatch::Options& options);

  /// Abandons the current request and lists again. For any thread.
  void relist();

  /// Lets several reflectors stop side by side before their destructors wait for them.
  void request_stop() { thread_.request_stop(); }

 private:
  void run(const std::stop_token& stop);
  void perform(const ListWatch::Step& step, const Client& client);
  void list(const Client& client);
  void verify(const Client& client);
  void watch(const Client& client, const std::string& version, bool with_initial_events);
  bool receive_initial_events(WatchStream& stream);
  void receive(const WatchEvent& event);
  void collect(Format format, std::string_view bytes, std::vector<RecordPtr>& records);
  void finish_list(std::vector<RecordPtr> records, const std::string& version);
  void fail(ListWatch::Action action);

  Client client_;
  Intake& intake_;
  ReflectorSink& sink_;
  Query query_;
  ListWatch machine_;
  Shrinkage shrinkage_;
  bool worked_once_ = false;  // Before that, whoever waits for the first list reports a failure.
  std::string logged_failure_;

  std::mutex mutex_;
  bool relist_wanted_ = false;
  std::stop_source request_stop_;

  std::jthread thread_;  // Last, so that it ends before the rest is destroyed.
};

}  // namespace skeg::detail
