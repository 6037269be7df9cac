#include "client/auth/credentials.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <skeg/client/errors.hpp>
#include <skeg/client/log.hpp>

#include "client/auth/credential_files.hpp"
#include "client/auth/exec_plugin.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
using TimeOfDay = std::chrono::system_clock::time_point;

/// client-go rereads tokens each minute and certificates every five, but a few small files cost little.
constexpr auto reread_period = 10s;
/// How long a failure of the plugin is given to new callers too, so that a retry loop cannot spawn it flat out.
constexpr auto failure_period = 1s;

/// Either way: a clock that is set back must not put a reload off, and threads read the clock out of order.
bool within(TimeOfDay time, TimeOfDay start, std::chrono::seconds period) {
  return time > start - period && time < start + period;
}

/// A little before the expiry, so that a request does not expire on its way.
TimeOfDay refresh_time(std::optional<TimeOfDay> expiry, TimeOfDay time) {
  if (!expiry) return TimeOfDay::max();
  if (*expiry <= time) return TimeOfDay::min();
  return *expiry - std::min<TimeOfDay::duration>((*expiry - time) / 10, 10s);
}

}  // namespace

/// One mutex, which is never held while the plugin runs, nor while the clock or the log is called, since those may be
/// the user's code.
class Credentials::State {
 public:
  State(Config config, Clock clock)
      : config_(std::move(config)), clock_(clock ? std::move(clock) : Clock{std::chrono::system_clock::now}) {
    check_credentials(config_);
    Identity first;
    read_at_ = clock_();
    if (const auto problems = read_credential_files(config_, first); !problems.empty()) {
      throw ConfigError(problems.front());
    }
    uses_plugin_ = config_.exec && first.authorization.empty() && first.certificate.empty();
    current_ = std::make_shared<const Identity>(std::move(first));
  }

  std::shared_ptr<const Identity> poll(Ticket& ticket) {
    const auto time = clock_();
    reread_files(time, reread_period);
    const std::scoped_lock lock{mutex_};
    if (!ticket) {
      if (!uses_plugin_ || time < refresh_at_) return current_;
      if (!running_) {
        if (!failure_.empty() && within(time, failed_at_, failure_period)) throw ConfigError(failure_);
        // On a thread of its own, so that the caller who started it can give up without failing the others.
        runner_ = std::jthread{[this, ca = current_->ca](const std::stop_token& ending) { run_plugin(ca, ending); }};
        running_ = true;
      }
      ticket = runs_;
    }
    if (runs_ == *ticket) return nullptr;
    ticket.reset();
    if (!failure_.empty()) throw ConfigError(failure_);
    return current_;
  }

  std::shared_ptr<const Identity> get(Instant deadline, const std::stop_token& stop) {
    Ticket ticket;
    if (auto identity = poll(ticket)) return identity;
    if (std::unique_lock lock{mutex_}; !finished_.wait_until(lock, stop, deadline, [&] { return runs_ != *ticket; })) {
      const auto waiting = "while waiting for exec plugin " + json_quoted(config_.exec->command);
      if (stop.stop_requested()) throw Cancelled("cancelled " + waiting);
      throw TransportError("timed out " + waiting, false);
    }
    return poll(ticket);
  }

  bool rejected(const Identity& identity) {
    reread_files(clock_(), 0s);
    const std::scoped_lock lock{mutex_};
    // Late refusals of an older identity must not throw its successor away.
    if (*current_ != identity) return true;
    refresh_at_ = TimeOfDay::min();
    return uses_plugin_;
  }

 private:
  void reread_files(TimeOfDay time, std::chrono::seconds unless_within) {
    std::vector<std::string> news;
    {
      const std::scoped_lock lock{mutex_};
      if (within(time, read_at_, unless_within)) return;
      read_at_ = time;
      Identity next = *current_;
      if (auto problems = read_credential_files(config_, next); problems != problems_)
        news = problems_ = std::move(problems);
      publish(std::move(next));
    }
    for (const auto& problem : news) Log{}.warning("{}; keeping what was read before", problem);
  }

  void run_plugin(const std::string& ca, const std::stop_token& ending) {
    ExecCredential credential;
    std::string failure;
    try {
      credential = run_exec_plugin(config_, ca, ending);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    const auto time = clock_();

    const std::scoped_lock lock{mutex_};
    failure_ = std::move(failure);
    if (failure_.empty()) {
      Identity next = *current_;
      next.authorization = credential.token.empty() ? "" : "Bearer " + credential.token;
      next.certificate = std::move(credential.pair.certificate);
      next.key = std::move(credential.pair.key);
      publish(std::move(next));
      refresh_at_ = refresh_time(credential.expiry, time);
    } else {
      failed_at_ = time;
    }
    running_ = false;
    ++runs_;
    finished_.notify_all();
  }

  /// The caller holds the mutex.
  void publish(Identity next) {
    if (next == *current_) return;
    if (next.certificate != current_->certificate || next.key != current_->key || next.ca != current_->ca) {
      ++next.tls_generation;
    }
    current_ = std::make_shared<const Identity>(std::move(next));
  }

  const Config config_;
  const Clock clock_;
  bool uses_plugin_ = false;

  std::mutex mutex_;
  std::shared_ptr<const Identity> current_;
  TimeOfDay read_at_;
  std::vector<std::string> problems_;

  std::condition_variable_any finished_;
  TimeOfDay refresh_at_ = TimeOfDay::min();
  bool running_ = false;
  std::uint64_t runs_ = 0;
  /// Why the last run failed, or empty.
  std::string failure_;
  TimeOfDay failed_at_;
  /// Last, so that it is stopped and joined while the rest still lives.
  std::jthread runner_;
};

Credentials::Credentials(Config config, Clock clock)
    : state_(std::make_unique<State>(std::move(config), std::move(clock))) {}

Credentials::~Credentials() = default;

std::shared_ptr<const Identity> Credentials::get(Instant deadline, const std::stop_token& stop) {
  return state_->get(deadline, stop);
}

std::shared_ptr<const Identity> Credentials::poll(Ticket& ticket) { return state_->poll(ticket); }

bool Credentials::rejected(const Identity& identity) { return state_->rejected(identity); }

}  // namespace skeg::detail
