#include "testing/explorer/faults/fault.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <magic_enum/magic_enum.hpp>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/json_fields.hpp>

#include "support/text/json.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

std::string metadata_text(const testing::AnyObject& object, std::string_view field) {
  return text_at(member(object.json, "metadata"), field);
}

bool can_come_last(const testing::AnyObject& object, const std::vector<testing::AnyObject>& all) {
  const auto lives_in_it = [&](const auto& other) {
    return metadata_text(other, "namespace") == metadata_text(object, "name");
  };
  return all.size() > 1 && (member(object.json, "kind") != "Namespace" || std::ranges::none_of(all, lives_in_it));
}

std::string fault_in_words(const Fault& fault) {
  const std::string write = format("\"{}\" number {}", fault.target, fault.number);
  const std::string child = format("child number {} among the {}", fault.number, fault.target);
  switch (fault.kind) {
    case Fault::Kind::crash_before:
      return "the operator crashes just before " + write;
    case Fault::Kind::crash_after:
      return "the operator crashes just after " + write;
    case Fault::Kind::lost_reply:
      return "the reply to " + write + " is lost";
    case Fault::Kind::conflict:
      return "somebody else writes the object just before " + write;
    case Fault::Kind::lagging_watch:
      return "the watch of " + fault.target + " lags until the operator is idle";
    case Fault::Kind::expired_watch:
      return "the watch of " + fault.target + " misses its changes and expires";
    case Fault::Kind::late_creation:
      return fault.target + " is created last, once the operator is idle";
    case Fault::Kind::downtime:
      return "the operator is down while the changes are made";
    case Fault::Kind::restore:
      return "everything is restored from a backup, children first";
    case Fault::Kind::replace:
      return "each owner is replaced with what its author wrote";
    case Fault::Kind::child_edited:
      return "somebody edits " + child;
    case Fault::Kind::child_deleted:
      return "somebody deletes " + child;
    case Fault::Kind::child_copied:
      return "somebody copies each child under a new name";
    case Fault::Kind::orphan:
      return format("each owner is deleted without its children{}, and created again",
                    fault.target == slow_collector ? " while the garbage collector is slow" : "");
    default:
      return "the operator restarts once it has settled";
  }
}

std::string spelling_of(Fault::Kind kind) {
  std::string name(magic_enum::enum_name(kind));
  std::ranges::replace(name, '_', '-');
  return name;
}

}  // namespace

std::string Fault::id() const {
  if (kind == Kind::none) return "clean";
  std::string text = format("{}:{}", stage + 1, spelling_of(kind));
  if (!target.empty() && kind != Kind::late_creation) text += ":" + target;
  if (number > 0) text += format(":{}", number);
  std::ranges::replace_if(text, [](char c) { return c == ' ' || c == '_'; }, '-');
  return text;
}

std::string Fault::words(const std::vector<testing::Stage>& scenario) const {
  return kind == Kind::none ? "no fault" : "in " + stage_title(scenario, stage) + ", " + fault_in_words(*this);
}

Fault::Kind fault_kind_named(const std::string& name) {
  std::vector<std::string> known;
  for (const Fault::Kind kind : magic_enum::enum_values<Fault::Kind>()) {
    if (kind == Fault::Kind::none) continue;
    if (spelling_of(kind) == name) return kind;
    known.push_back(spelling_of(kind));
  }
  throw UsageError(format("there is no fault called \"{}\": use one of {}", name, joined(known)));
}

std::string stage_title(const std::vector<testing::Stage>& scenario, std::size_t stage) {
  const std::string& name = scenario.at(stage).name;
  return format("stage {}{}", stage + 1, name.empty() ? "" : " (" + name + ")");
}

std::vector<Fault> plan_faults(const std::vector<testing::Stage>& scenario, const std::vector<StageActivity>& clean) {
  using enum Fault::Kind;
  std::vector<Fault> plan;
  std::set<std::pair<Fault::Kind, std::string>> situations;
  for (std::size_t stage = 0; stage < scenario.size(); ++stage) {
    for (const NumberedWrite& write : clean.at(stage).writes) {
      for (const auto kind : {crash_before, crash_after, lost_reply, conflict}) {
        if (kind != conflict || write.conditional) plan.push_back({kind, stage, write.type, write.number});
      }
    }
    for (const std::string& resource : clean.at(stage).changed_caches) {
      for (const auto kind : {lagging_watch, expired_watch}) plan.push_back({kind, stage, resource});
    }
    const std::vector<testing::AnyObject>& objects = scenario[stage].create;
    for (std::size_t i = 0; i < objects.size(); ++i) {
      if (!can_come_last(objects[i], objects)) continue;
      const std::string name = text_at(objects[i].json, "kind") + " " + metadata_text(objects[i], "name");
      plan.push_back({late_creation, stage, name, i + 1});
    }
    for (const auto kind : {downtime, restart}) plan.push_back({kind, stage});
    for (const Opening& opening : clean.at(stage).openings) {
      Fault fault = opening.fault;
      fault.stage = stage;
      const std::string situation = json_text(opening.situation);
      const bool is_new = situations.emplace(fault.kind, situation).second;
      if (is_new && fault.id() != plan.back().id()) plan.push_back(std::move(fault));
    }
  }
  return plan;
}

}  // namespace skeg::detail
