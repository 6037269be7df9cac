#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>

#include <skeg/client/log.hpp>
#include <skeg/control/pass.hpp>
#include <skeg/model/detail/codec.hpp>

#include "control/events/recorder.hpp"
#include "control/pass/fingerprinter.hpp"
#include "control/pass/redactor.hpp"
#include "control/pass/report.hpp"
#include "control/pass/write_guard.hpp"
#include "control/sources/bindings.hpp"

namespace skeg::detail {

struct PassState;

/// One identity's way to the server within a pass: what an `Access` stands for.
struct AccessState {
  PassState& pass;
  Client client;
  bool live = false;  ///< Reads go to the server, which checks this identity's rights.
  Key account{};      ///< Empty for the operator itself.
  bool prunes = false;
  std::map<ObjectId, RecordPtr> fetched{};  ///< What its reads got from the server; null for an absent object.
  std::set<ObjectId> readable{};            ///< All that the server has let it read.

  bool impersonates() const { return !account.name.empty(); }
};

/// What a pass wants in the metadata of its own object.
struct OwnMetadata {
  std::vector<std::string> finalizers{};
  std::map<std::string, std::string> annotations{};
  std::optional<OwnerNotes> notes{};  ///< Once read.
  bool is_overdue = false;            ///< No child may be made before this is stored.
  std::optional<bool> orphaning{};    ///< Once asked.
};

/// The calls to `contribute` that a pass has made for one object.
struct Contributions {
  AccessState* gateway = nullptr;
  const Binding* binding = nullptr;
  unsigned count = 0;
};

/// What a pass has done to other objects.
struct Handled {
  std::set<ObjectId> kept{};     ///< Applied, created once, contributed to or kept.
  std::set<std::string> tied{};  ///< The UIDs of children whose marks it has brought up to date.
  std::map<ObjectId, Contributions> contributions{};
};

/// Everything about one running pass. The files of this folder that take one each do one job with it.
struct PassState {
  const ControllerSpec& spec;
  Bindings& bindings;
  Hub& hub;
  EventRecorder& events;
  const Engine::Dispatch& dispatch;
  std::shared_ptr<WriteGuard> guard;
  std::function<bool()> may_write;
  std::stop_token stop;
  Log log;
  PassReport& report;
  const std::string& selection;  ///< Tells this deployment of the controller from one that selects other objects.
  const Fingerprinter& fingerprinter;
  std::optional<Instant> frozen_time{};  ///< Set under a test's clock.

  RecordPtr record = dispatch.record;  ///< The version that the reconciler is given.
  std::optional<Value> status{};       ///< What `Pass::status()` edits.
  std::optional<Instant> timer{};
  OwnMetadata own{};
  Handled handled{};
  std::deque<AccessState> gateways{};
  std::shared_ptr<Redactor> redactor = std::make_shared<Redactor>();
  std::exception_ptr failure{};  ///< The first exception.

  const Resource& resource() const { return spec.kind->resource; }
  const Key& key() const { return dispatch.subject.key; }
  Instant now() const { return frozen_time ? *frozen_time : detail::now(); }
  Memory& memory() const { return *dispatch.memory; }

  /// The newest known version of the object, or null if it is known to be gone.
  RecordPtr newest() const;

  /// The same, after asking the server.
  RecordPtr refresh(const Client& client) const;

  void wake_at(Instant time) { timer = timer ? std::min(*timer, time) : time; }
  void send_event(const std::string& reason, const std::string& note, const EventOptions& options) const;

  /// Throws `UsageError` unless the controller has declared it.
  std::string fingerprint(std::string_view text) const;

  /// With the operator's own rights.
  const Client& own_client() const { return gateways.front().client; }

  /// A new gateway with the rights of a ServiceAccount.
  AccessState& act_as(const Key& service_account);
};

/// How often a write is tried when others keep changing the object under it.
constexpr int most_conflicts = 5;

/// Whether a write failed because the object is not in the version, or of the UID, that it was meant for.
bool is_outdated(const ApiError& error);

}  // namespace skeg::detail
