#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <set>

#include "cache/reflector.hpp"

namespace skeg::detail {

/// Tells when some objects may have changed, and keeps none of them. Its functions run on the client's shared watch
/// thread, and must not wait.
class ChangeWatch final : ReflectorSink {
 public:
  struct Options {
    Resource resource{};  ///< In the client's namespace, if it has namespaces.
    std::string name{};   ///< Empty means all.
    /// With it, a change matters only if it brings the first object that passes, or takes away the last.
    std::function<bool(const Record&)> counts{};
    /// It is also called after each list.
    std::function<void()> on_change{};
    /// In place of a warning in the log.
    std::function<void(const std::exception_ptr&)> on_failure{};
  };

  ChangeWatch(const Client& client, Options options);

  /// For any thread.
  bool has_listed() const { return listed_; }

 private:
  RecordPtr find(const Key& /*key*/) override { return nullptr; }
  void begin_list() override {}
  void end_list(std::vector<RecordPtr> records, std::string version) override;
  void observe(const Observation& observation) override;
  void observe_deletion(const Observation& observation) override { note(observation.key, false); }
  void observe_bookmark(std::string /*version*/) override {}
  void report(const Freshness& freshness, const std::exception_ptr& error) override;
  bool wants_logged(const std::exception_ptr& /*failure*/, bool has_worked) override {
    return has_worked && !options_.on_failure;
  }

  bool counts(const RecordPtr& record) const { return options_.counts && record && options_.counts(*record); }
  void note(const Key& key, bool counted);

  const Options options_;
  Intake intake_;
  std::set<Key> counted_;
  std::atomic<bool> listed_ = false;
  Reflector reflector_;  // Last, so that it ends first.
};

}  // namespace skeg::detail
