#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <skeg/client/options.hpp>

#include "control/runtime/runtime.hpp"
#include "host/observe/metrics.hpp"
#include "host/observe/pass_recorder.hpp"

namespace skeg::detail {

/// What every operator reports, with controller-runtime's names, labels and buckets. Thread-safe.
class StandardMetrics final : public PassSink {
 public:
  StandardMetrics();

  /// Makes its series show from the start, so that a rate has a zero to begin from.
  void add_controller(const std::string& name);

  void pass_started(const PassReport& report) override;
  void pass_ended(const PassReport& report) override;
  void request_attempted(const Attempt& attempt);

  /// Call it with false as soon as this replica competes for the Lease.
  void set_leading(const std::string& lease, bool leading);
  std::map<std::string, bool> leases() const;

  /// `webhook` is its path.
  void webhook_started(const std::string& webhook);
  void webhook_ended(const std::string& webhook, int code, Duration took);
  void webhook_threw(bool conversion);
  void certificate_read(bool succeeded);

  /// In Prometheus's text format, along with the given state and that of the process.
  std::string text(const std::vector<ControllerHealth>& controllers, const std::vector<SourceHealth>& sources) const;

 private:
  std::shared_ptr<MetricRegistry> registry_;
  Metrics metrics_;

  Counter passes_, errors_, terminal_errors_, panics_, timeouts_;
  Histogram pass_time_, queue_time_, work_time_;
  Counter requests_;
  Histogram request_time_;
  Gauge leading_;
  Counter webhook_requests_, webhook_panics_, conversion_panics_;
  Gauge webhooks_in_flight_;
  Histogram webhook_time_;
  Counter certificate_reads_, certificate_errors_;

  mutable std::mutex mutex_;
  std::map<std::string, bool> leases_;
};

}  // namespace skeg::detail
