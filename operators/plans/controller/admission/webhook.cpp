#include "plans/controller/admission/webhook.hpp"

#include <condition_variable>
#include <memory>
#include <mutex>

#include "plans/api/names.hpp"
#include "plans/controller/admission/authors.hpp"
#include "plans/controller/admission/rules.hpp"
#include "tenancy/review.hpp"

namespace skeg::plans {
namespace {

/// Hands the operator's client to the webhook, which starts serving a moment before there is one.
class ClientSlot {
 public:
  void set(const Client& client) {
    const std::scoped_lock lock(mutex_);
    client_ = client;
    filled_.notify_all();
  }

  Client get(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, stop, [&] { return client_.has_value(); });
    if (!client_) throw Cancelled("the operator has not started");
    return client_->with_stop_token(stop);
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::optional<Client> client_;
};

void warn_of_rights(const Instance& instance, Admission<Instance>& request, const tenancy::Accounts& accounts) {
  if (request.old != nullptr || !instance.spec.serviceAccountName.empty()) return;
  if (!accounts.has_rights("")) {
    request.warnings.push_back(std::string("no plan will run until you ") + tenancy::no_account);
  } else if (request.dry_run) {
    request.warnings.push_back(fallback_notice +
                               (accounts.use_own_identity ? "the operator" : accounts.default_service_account));
  }
}

// The policy refuses this too, but only after the webhook has told of the version's parameters.
void check_readable(const Client& client, const Instance& instance, const Admission<Instance>& request) {
  const Key version = referred_key(instance.spec.operatorVersion, instance.metadata.namespace_);
  if (version.namespace_ == instance.metadata.namespace_) return;
  if (request.old != nullptr && request.old->spec.operatorVersion == instance.spec.operatorVersion) return;
  if (tenancy::may(client, request.user, {"get", "kudo.dev", "operatorversions", "", version.namespace_, version.name}))
    return;
  throw Refusal("you may not get the OperatorVersion " + version.str());
}

Decision judge_instance(Instance& instance, Admission<Instance>& request, ClientSlot& client) try {
  // Not from a cache: the version may have been created by the request just before this one.
  const auto find = [&](const Reference& reference) -> std::optional<OperatorVersionSpec> {
    if (reference.name.empty()) throw Refusal("spec.operatorVersion.name is not set");
    const Client versions = client.get(request.stop_token);
    check_readable(versions, instance, request);
    auto version = versions.get<OperatorVersion>(referred_key(reference, instance.metadata.namespace_));
    if (!version) return std::nullopt;
    return std::move(version->spec);
  };
  if (auto warning = admit(instance, request.old, find)) request.warnings.push_back(std::move(*warning));
  return allowed();
} catch (const Refusal& refusal) {
  return denied("Instance " + instance.metadata.name + ": " + refusal.what());
}

}  // namespace

void add_webhooks(skeg::Operator& op, const std::shared_ptr<const tenancy::Accounts>& accounts) {
  const auto slot = std::make_shared<ClientSlot>();
  op.on_start([slot](const Client& client) { slot->set(client); });
  op.mutate<Instance>(
      [slot, accounts](Instance& instance, Admission<Instance>& request) {
        warn_of_rights(instance, request, *accounts);
        return judge_instance(instance, request, *slot);
      },
      {.name = "instance-admission.kudo.dev", .path = "/admit-kudo-dev-v1beta1-instance"});

  const auto judge_author = [slot, accounts](const OperatorVersion& version, Admission<OperatorVersion>& request) {
    try {
      const Key key{version.metadata.namespace_, version.metadata.name};
      check_author(slot->get(request.stop_token), key, request.user, *accounts);
      return allowed();
    } catch (const Refusal& refusal) {
      return denied("OperatorVersion " + version.metadata.name + ": " + refusal.what());
    }
  };
  // So neither an administrator nor the garbage collector depends on the operator being up.
  op.validate<OperatorVersion>(
      judge_author, {.conditions = {"oldObject == null || object.?spec != oldObject.?spec",
                                    "!authorizer.group('').resource('serviceaccounts').namespace(request.namespace)"
                                    ".check('impersonate').allowed()"}});
}

}  // namespace skeg::plans
