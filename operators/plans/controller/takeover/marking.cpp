#include "plans/controller/takeover/marking.hpp"

#include <set>

#include "plans/api/tasks.hpp"
#include "plans/controller/objects/decoration.hpp"
#include "plans/controller/objects/fields.hpp"
#include "plans/controller/tasks/plan_object.hpp"
#include "plans/controller/tasks/resources.hpp"

namespace skeg::plans {
namespace {

std::vector<Json> objects_made_by(const TaskRun& run, TaskKind kind) {
  if (kind == TaskKind::apply || kind == TaskKind::toggle) return render_resources(run);
  const std::string& instance = run.run.instance.metadata.name;
  std::vector<Json> objects;
  const auto add = [&](const std::string& api_version, const std::string& object_kind, const std::string& name) {
    objects.push_back({{"apiVersion", api_version}, {"kind", object_kind}, {"metadata", {{"name", name}}}});
  };
  if (kind == TaskKind::child)
    add(resource_of<Instance>().api_version(), "Instance", child_instance_name(instance, run.spec));
  if (kind != TaskKind::pipe) return objects;
  for (const PipeEntry& entry : run.spec.pipe) add("v1", entry.kind, pipe_object_name(instance, run.place, entry.key));
  return objects;
}

void mark_object(Run& run, Json& object, const std::set<std::string>& run_uids) {
  const std::optional<Resource> resource = resolve_kind(run, object);
  if (!resource) return;
  const std::string name = text_at(object, "metadata.name");
  std::optional<ObjectMeta> live = run.access.client().of(*resource).get_metadata(name);
  // Its labels do not say which namespace's Instance of this name made a cluster-scoped object.
  if (!live || (!resource->namespaced && !run_uids.contains(live->annotations[run_annotation]))) return;
  PlanObject(run, *resource, name).keep(nullptr);
}

/// What cannot be marked now is still recognised when a plan next writes it.
template <class Work>
void if_possible(const Run& run, const Work& work) try {
  work();
} catch (const TransportError&) {
  throw;
} catch (const Cancelled&) {
  throw;
} catch (const Error& error) {
  run.pass.log().info("left unmarked: {}", run.pass.redacted(error.what()));
}

}  // namespace

void mark_earlier_objects(const InstancePass& pass, const OperatorVersionSpec& version) {
  std::set<std::string> run_uids;
  std::vector<Place> places;
  for (const auto& [name, status] : pass.status().planStatus) {
    if (status.status == state::never_run || !version.plans.contains(name)) continue;
    run_uids.insert(status.uid);
    for (const Phase& phase : version.plans.at(name).phases) {
      for (const Step& step : phase.steps) {
        for (const std::string& task : step.tasks) places.push_back({name, phase.name, step.name, task});
      }
    }
  }
  Run run = pass.run_of(version, "");
  for (const Place& place : places) {
    const Task* task = find_task(version.tasks, place.task);
    if (task == nullptr || !task_kind(task->kind)) continue;
    if_possible(run, [&] {
      for (Json& object : objects_made_by({run, task->spec, place, false}, *task_kind(task->kind))) {
        if_possible(run, [&] { mark_object(run, object, run_uids); });
      }
    });
  }
}

}  // namespace skeg::plans
