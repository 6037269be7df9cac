#include "control/runtime/runtime.hpp"

#include <algorithm>
#include <random>

#include "control/runtime/runner.hpp"
#include "control/runtime/scheduler.hpp"
#include "control/runtime/trigger_slot.hpp"

namespace skeg::detail {
namespace {

constexpr std::chrono::minutes sync_limit{2};  // As in controller-runtime.
constexpr std::chrono::seconds time_to_flush_events{5};

std::string new_pass_id() {
  thread_local std::mt19937_64 engine{(std::uint64_t{std::random_device{}()} << 32U) | std::random_device{}()};
  return format("{:016x}", engine());
}

}  // namespace

class Runtime::Core {
 public:
  struct Controller {
    Controller(std::shared_ptr<const ControllerSpec> declared, Hub& hub, const RuntimeOptions& options,
               const Client& base)
        : spec(std::move(declared)),
          bindings(*spec, hub, options.namespaces),
          client(base.with_field_manager(spec->name)),
          selection(format("{};{};{}", options.home, spec->labels.str(), spec->fields.str())) {}

    std::shared_ptr<const ControllerSpec> spec;
    Bindings bindings;
    Client client;
    std::string selection;
  };

  Core(Client base, RuntimeOptions given)
      : client(std::move(base)),
        options(std::move(given)),
        hub(std::make_shared<Hub>(client, options.shards, options.watch)),
        scheduler(*hub),
        events(client, options.instance) {}

  Ending run(Job& job, ManualPass* manual = nullptr) {
    const Engine::Dispatch& dispatch = job.dispatch;
    Controller& controller = controllers[dispatch.subject.controller];
    const auto may_write = [term = job.term] { return term->may_write(); };
    if (!may_write()) return {.kind = Ending::Kind::threw};

    PassReport report = new_report(job, *controller.spec);
    if (manual != nullptr) report.started = manual->time.wall;
    Client client = controller.client.with_stop_token(job.term->aborted.get_token());
    if (!report.key.namespace_.empty()) client = client.in(report.key.namespace_);
    PassState pass{
        .spec = *controller.spec,
        .bindings = controller.bindings,
        .hub = *hub,
        .events = events,
        .dispatch = dispatch,
        .guard = std::make_shared<WriteGuard>(hub, std::move(client), dispatch.subject, may_write),
        .may_write = may_write,
        .stop = job.stopping.get_token(),
        .log = Log().with("controller", report.controller).with("object", report.key.str()).with("pass", report.id),
        .report = report,
        .selection = controller.selection,
        .fingerprinter = options.fingerprinter,
        .frozen_time = manual != nullptr ? std::optional(manual->time.instant) : std::nullopt};
    pass.guard->pin(pass.resource(), pass.key(), pass.record);
    const std::stop_callback on_leaving(job.term->leaving.get_token(), [&] { job.stopping.request_stop(); });

    pass.log.debug("starting, because {}", report.cause);
    for (const auto& observer : options.observers) observer->pass_started(report);
    const Ending ending = run_pass(pass, job.expired.get_token());
    report.took = now() - job.started;
    for (const auto& observer : options.observers) observer->pass_ended(report);
    if (manual != nullptr) {
      manual->report = report;
      manual->failure = pass.failure;
    }
    return ending;
  }

  std::string name_of(const Location& location) const {
    return hub->scope(location.source).resource.full_name() + " " + location.key.str();
  }

  Client client;
  RuntimeOptions options;
  std::shared_ptr<Hub> hub;
  Scheduler scheduler;
  EventRecorder events;
  std::deque<Controller> controllers;
  std::once_flag started;

 private:
  PassReport new_report(const Job& job, const ControllerSpec& spec) const {
    return {.id = new_pass_id(),
            .controller = spec.name,
            .resource = &spec.kind->resource,
            .key = job.dispatch.subject.key,
            .uid = job.dispatch.record->uid,
            .generation = job.dispatch.record->generation,
            .cause = explain(job.dispatch.cause),
            .started = std::chrono::system_clock::now(),
            .queued_for = job.started - job.dispatch.queued_at};
  }

  std::string explain(const Cause& cause) const {
    switch (cause.kind) {
      case Cause::Kind::listed:
        return "it was listed";
      case Cause::Kind::changed:
        return "it changed";
      case Cause::Kind::dependency:
        return name_of({cause.source, cause.key}) + " changed";
      case Cause::Kind::timer:
        return "its timer fired";
      case Cause::Kind::period:
        return "its period came round";
      case Cause::Kind::retry:
        return "its last pass is retried";
      case Cause::Kind::again:
        return "its last pass asked for another";
      case Cause::Kind::trigger:
        break;
    }
    return "it was triggered";
  }
};

Runtime::Runtime(Client client, const std::vector<std::shared_ptr<const ControllerSpec>>& controllers,
                 RuntimeOptions options)
    : core_(std::make_shared<Core>(std::move(client), std::move(options))) {
  for (const auto& spec : controllers) {
    spec->check();
    if (std::ranges::count(controllers, spec->name, &ControllerSpec::name) > 1) {
      throw UsageError(format("several controllers are called \"{}\": give each its own with .name()", spec->name));
    }
    const auto& controller = core_->controllers.emplace_back(spec, *core_->hub, core_->options, core_->client);
    Engine::Controller policy = controller.bindings.policy();
    policy.on_gone = [observers = core_->options.observers, name = spec->name](const Key& key) {
      for (const auto& observer : observers) observer->object_gone(name, key);
    };
    core_->hub->with_engine([&](Engine& engine) { engine.add_controller(std::move(policy)); });
    core_->scheduler.add_controller(spec->workers.value_or(core_->options.workers), spec->timeout);
  }
}

void Runtime::sync(const std::stop_token& stop) {
  Core& core = *core_;
  std::call_once(core.started, [&] {
    if (!core.options.manual) core.scheduler.start([&core](Job& job) { return core.run(job); }, core_);
    core.hub->start([&core] { core.scheduler.dispatch(); });
    for (ControllerId id = 0; id < core.controllers.size(); ++id) {
      const ControllerSpec& spec = *core.controllers[id].spec;
      spec.trigger->connect([&core, id, namespaced = spec.kind->resource.namespaced](const Key& key) {
        core.hub->change_engine([&](Engine& engine) { engine.trigger({id, namespaced ? key : Key(key.name)}, now()); });
      });
    }
  });
  const Instant deadline = now() + sync_limit;
  for (const auto& controller : core.controllers) core.hub->await_synced(controller.bindings.sources(), deadline, stop);
}

bool Runtime::catch_up(const std::stop_token& stop) { return core_->hub->catch_up(stop); }

void Runtime::acquire(std::size_t shard, Grant grant) { core_->scheduler.acquire(shard, std::move(grant)); }

bool Runtime::release(std::size_t shard, Instant deadline) { return core_->scheduler.release(shard, deadline); }

bool Runtime::stop(Instant deadline) {
  for (const auto& controller : core_->controllers) controller.spec->trigger->connect(nullptr);
  const bool ended =
      core_->scheduler.release(std::nullopt, deadline, [&] { core_->events.stop(now() + time_to_flush_events); });
  core_->scheduler.stop();
  core_->hub->stop();
  return ended;
}

bool Runtime::is_alive() const { return core_->scheduler.is_alive(); }

std::vector<ControllerHealth> Runtime::controller_health() const {
  std::vector<ControllerHealth> all;
  for (ControllerId id = 0; id < core_->controllers.size(); ++id) {
    const ControllerSpec& spec = *core_->controllers[id].spec;
    core_->scheduler.describe(id,
                              all.emplace_back(ControllerHealth{.name = spec.name, .resource = spec.kind->resource}));
  }
  return all;
}

std::vector<SourceHealth> Runtime::source_health() const { return core_->hub->health(); }

std::optional<ObjectStanding> Runtime::standing(const std::string& controller, const Key& key) const {
  const auto found =
      std::ranges::find(core_->controllers, controller, [](const auto& entry) { return entry.spec->name; });
  if (found == core_->controllers.end()) return std::nullopt;
  const Subject subject{static_cast<ControllerId>(found - core_->controllers.begin()), key};
  const auto [queue, reads] = core_->hub->with_engine([&](Engine& engine) {
    return std::pair(engine.queue(subject.controller).standing(key), engine.tracker().dependencies(subject));
  });
  if (!queue) return std::nullopt;

  ObjectStanding standing{.queue = *queue};
  for (const Location& location : reads.keys) standing.dependencies.push_back(core_->name_of(location));
  for (const Tracker::Search& search : reads.searches) {
    // Children are searched for both by their owner's UID and by its name.
    std::string text = core_->hub->scope(search.source).resource.full_name() + " " + search.filter.str();
    if (std::ranges::count(standing.dependencies, text) == 0) standing.dependencies.push_back(std::move(text));
  }
  return standing;
}

Hub& Runtime::hub() { return *core_->hub; }

void Runtime::run(ManualPass& pass) {
  Job job{.dispatch = pass.dispatch, .term = std::make_shared<ShardTerm>(Grant{.lost = pass.lost}), .started = now()};
  const auto expire = [&] {
    job.expired.request_stop();
    job.stopping.request_stop();
  };
  const std::stop_callback on_expiry(pass.expired, expire);
  const Ending ending = core_->run(job, &pass);
  expire();
  core_->hub->with_engine([&](Engine& engine) { engine.finish(job.dispatch, ending, pass.time.instant, 0); });
}

}  // namespace skeg::detail
