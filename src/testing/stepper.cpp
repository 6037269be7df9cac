#include <mutex>
#include <utility>

#include <skeg/testing/stepper.hpp>

#include "testing/manual_operator.hpp"
#include "testing/test_crds.hpp"

namespace skeg::testing {
namespace {

/// Shared with the operator's client, which a reconciler may keep or use from threads of its own.
struct WriteLog {
  std::vector<std::string> take() {
    const std::scoped_lock lock(mutex);
    return std::exchange(lines, {});
  }

  std::mutex mutex{};
  std::vector<std::string> lines{};
};

Client logging_writes(const Client& client, std::shared_ptr<WriteLog> log) {
  return detail::intercepted(
      client, [log = std::move(log), home = client.default_namespace()](detail::Call& call, const auto& next) {
        if (detail::is_change(call)) {
          const std::scoped_lock lock(log->mutex);
          log->lines.push_back(detail::describe_in(home, call));
        }
        return next(call);
      });
}

std::optional<Outcome> outcome_of(const detail::PassReport& report) {
  using Result = detail::PassReport::Result;
  switch (report.result) {
    case Result::done:
      return done();
    case Result::waiting:
      return waiting(report.reason, report.message);
    case Result::again:
      return again();
    case Result::failed:
      return failed(report.reason, report.message);
    default:
      return std::nullopt;
  }
}

}  // namespace

struct Stepper::State {
  Client client;
  detail::TestTime clock{};
  std::shared_ptr<WriteLog> writes = std::make_shared<WriteLog>();
  std::unique_ptr<detail::ManualOperator> manual{};
};

Stepper::Stepper(const Operator& op, const StepperOptions& options) {
  Cluster& cluster = options.cluster != nullptr ? *options.cluster : shared_cluster();
  detail::install_for_test(op, cluster);
  const Client client = cluster.client().in(cluster.make_namespace());
  state_ = std::make_unique<State>(State{.client = client, .clock = detail::test_time(options.start)});

  detail::ManualOperator::Options manual{.namespaces = options.watch_namespaces};
  manual.namespaces.push_back(client.default_namespace());
  state_->manual = std::make_unique<detail::ManualOperator>(op, logging_writes(client, state_->writes), client,
                                                            state_->clock, std::move(manual));
}

Stepper::~Stepper() = default;

const Client& Stepper::client() const { return state_->client; }

std::chrono::system_clock::time_point Stepper::now() const { return state_->clock.wall; }

void Stepper::advance(Duration time) {
  if (time < Duration{}) throw UsageError("the test clock cannot go back");
  detail::move_on(state_->clock, time);
}

Step Stepper::run(const Resource& resource, const Key& key, const std::string& controller) {
  const std::string& namespace_ = key.namespace_.empty() ? client().default_namespace() : key.namespace_;
  state_->manual->catch_up();
  state_->writes->take();
  const detail::FinishedPass pass =
      state_->manual->run(resource, {resource.namespaced ? namespace_ : "", key.name}, controller);
  return {.outcome = outcome_of(pass.report),
          .exception = pass.failure,
          .error = pass.failure ? pass.report.message : "",
          .writes = state_->writes->take(),
          .timer = pass.report.timer};
}

}  // namespace skeg::testing
