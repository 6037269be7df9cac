#include "plans/controller/operator.hpp"

#include <memory>

#include "plans/api/names.hpp"
#include "plans/controller/admission/webhook.hpp"
#include "plans/controller/run/instance_pass.hpp"
#include "plans/controller/run/reconciler.hpp"
#include "plans/controller/run/snapshot.hpp"
#include "plans/controller/tasks/watching.hpp"

namespace skeg::plans {

skeg::Operator make_operator(Settings settings) {
  const auto flags = std::make_shared<Settings>(std::move(settings));
  skeg::Operator op{field_manager};
  op.flag("--default-service-account", flags->default_service_account,
          "Run the plans of an Instance that names no ServiceAccount as this one, and not as the operator");
  op.flag("--pipe-image", flags->pipe_image, "The image from which a Pipe task's files are read");
  op.install<Operator>().install<OperatorVersion>();

  const auto reconcile = [flags](const Instance& instance, Pass<Instance>& pass) {
    return reconcile_instance(instance, pass, *flags);
  };
  Controller<Instance> controller = op.control<Instance>(reconcile);
  controller.finalize_if_present(cleanup_finalizer, reconcile).own_conditions();
  controller.deletes_as([flags](const Instance& instance) { return Key(account_of(instance, *flags)); });
  controller.reads<Operator>().reads<OperatorVersion>();
  // A package may hold any kind, and roles that grant anything.
  controller.allow({.group = "*", .resource = "*", .verbs = {"*"}, .cluster_wide = true});
  declare_snapshots(controller);
  declare_watched_kinds(controller);

  add_webhook(op);
  return op;
}

}  // namespace skeg::plans
