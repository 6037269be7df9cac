#include "host/protection/protector.hpp"

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include <skeg/client/log.hpp>
#include <skeg/k8s/rbac/v1.hpp>

#include "host/protection/role_finalizers.hpp"
#include "support/backoff.hpp"
#include "support/exception_text.hpp"
#include "support/sleep.hpp"

namespace skeg::detail {
namespace {

constexpr std::chrono::seconds time_for_last_update{2};
constexpr Backoff protection_backoff{std::chrono::milliseconds{250}, std::chrono::minutes{1}};
// After a restore of etcd a resumed watch can be silent, so each starts afresh now and then.
constexpr std::chrono::minutes protection_watch_length{30};
// Two releases with different finalizers disagree during a rollout, and would undo each other at full speed.
constexpr std::chrono::milliseconds pause_after_role_write{200};

/// Says of each change whether it calls for an update.
using ChangeTest = std::function<bool(const Change<ObjectMeta>&)>;

/// Passes a change when it gives the kind its first held object, or takes away the last.
ChangeTest first_or_last_held(const FinalizedKind& kind) {
  return [&kind, held = std::set<std::string>()](const Change<ObjectMeta>& change) mutable {
    const bool was_empty = held.empty();
    if (change.type != ChangeType::deleted && kind.is_held(change.object)) {
      held.insert(change.object.name);
    } else {
      held.erase(change.object.name);
    }
    return held.empty() != was_empty;
  };
}

/// Whether it lasts until somebody acts. An outage is for the caches to report.
bool is_lasting_refusal(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const ApiError& error) {
    return error.code() == 400 || error.code() == 403 || error.code() == 422;
  } catch (...) {
    return false;
  }
}

}  // namespace

/// Looks after one namespace.
class Protector::Worker {
 public:
  Worker(const Client& client, Protection protection)
      : client_(client.with_stop_token(cancel_.get_token())),
        protection_(std::move(protection)),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  void ask_to_end() { thread_.request_stop(); }

  void end_by(Instant deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline, [&] { return ended_; });
    lock.unlock();
    cancel_.request_stop();
  }

 private:
  /// What the watches of one attempt have to tell.
  struct News {
    bool update_due = false;
    bool watch_ended = false;
    std::exception_ptr failure{};
  };

  void run(const std::stop_token& stop) {
    for (unsigned failures = 1; !stop.stop_requested(); ++failures) {
      const Instant began = now();
      attempt([&] { follow(stop); });
      if (now() - began > protection_backoff.cap) failures = 1;
      sleep_until(now() + protection_backoff.delay(failures, jitter()), stop);
    }
    // The last passes may have added or removed a finalizer that the watches have yet to show.
    if (!idle_) attempt([&] { update_role_finalizers(client_, protection_); });
    tell([&] { ended_ = true; });
  }

  void attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (...) {
      const std::string text = format("cannot protect the Role {}/{} from the deletion of its namespace: {}",
                                      client_.default_namespace(), protection_.role_name, current_exception_text());
      if (is_lasting_refusal(std::current_exception()) && !std::exchange(warned_, true)) {
        Log().warning("{}; the output of `manifests` has the rights for that", text);
      } else {
        Log().debug("{}", text);
      }
    }
  }

  /// Updates after each change that matters, until a watch ends or `stop` fires.
  void follow(const std::stop_token& stop) {
    news_ = {.update_due = true};
    const FieldSelector named =
        FieldSelector{}.where("metadata.name", FieldSelector::Op::equals, protection_.role_name);
    const ChangeTest any = [](const Change<ObjectMeta>&) { return true; };
    const std::jthread role = watch(resource_of<k8s::rbac::v1::Role>(), named, any);
    const std::jthread binding = watch(resource_of<k8s::rbac::v1::RoleBinding>(), named, any);
    std::vector<std::jthread> objects;
    while (await_change(stop)) {
      const RoleUpdate update = update_role_finalizers(client_, protection_);
      idle_ = !update.in_force;
      if (idle_) {
        objects.clear();  // An operator whose rights come from elsewhere does not pay for these watches.
      } else if (objects.empty()) {
        for (const FinalizedKind& kind : protection_.kinds) {
          objects.push_back(watch(kind.resource, {}, first_or_last_held(kind)));
        }
        tell([&] { news_.update_due = true; });  // The last held object may have gone before they began.
      }
      if (update.wrote) sleep_until(now() + pause_after_role_write, stop);
    }
  }

  bool await_change(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return news_.update_due || news_.watch_ended; });
    if (stop.stop_requested()) return false;
    if (news_.failure) std::rethrow_exception(news_.failure);
    news_.update_due = false;
    return !news_.watch_ended;
  }

  /// Returns once the watch is open, so that an update which follows misses nothing.
  std::jthread watch(const Resource& resource, const FieldSelector& fields, ChangeTest matters) {
    std::stop_source close;
    auto changes = client_.with_stop_token(close.get_token())
                       .of(resource)
                       .watch_metadata({.fields = fields, .duration = protection_watch_length});
    return std::jthread(
        [this, close, changes = std::move(changes), matters = std::move(matters)](const std::stop_token& stop) mutable {
          const std::stop_callback on_stop(stop, [&] { close.request_stop(); });
          std::exception_ptr failure;
          try {
            for (const Change<ObjectMeta>& change : changes) {
              if (matters(change)) tell([&] { news_.update_due = true; });
            }
          } catch (...) {
            failure = std::current_exception();
          }
          if (!stop.stop_requested()) tell([&] { news_ = {.watch_ended = true, .failure = failure}; });
        });
  }

  void tell(const std::function<void()>& change) {
    const std::scoped_lock lock(mutex_);
    change();
    changed_.notify_all();
  }

  std::stop_source cancel_;
  const Client client_;
  const Protection protection_;
  bool idle_ = false;  ///< The latest update found no Role and RoleBinding in force.
  bool warned_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  News news_;
  bool ended_ = false;
  std::jthread thread_;
};

Protector::Protector(const Client& client, const Protection& protection) {
  workers_.reserve(protection.namespaces.size());
  for (const std::string& name : protection.namespaces) {
    workers_.push_back(std::make_unique<Worker>(client.in(name), protection));
  }
}

Protector::~Protector() {
  const Instant deadline = now() + time_for_last_update;
  for (const auto& worker : workers_) worker->ask_to_end();
  for (const auto& worker : workers_) worker->end_by(deadline);
}

}  // namespace skeg::detail
