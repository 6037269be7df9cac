#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <skeg/testing/explorer.hpp>

namespace skeg::detail {

/// One of an operator's writes within a stage. It has no object's name, which may be generated.
struct NumberedWrite {
  std::string type{};        ///< "apply configmaps"
  std::size_t number = 0;    ///< Among those of its type, from 1.
  bool conditional = false;  ///< It names the version that it changes, so it can meet a conflict.
};

struct Fault {
  enum class Kind {
    none,
    crash_before,
    crash_after,
    lost_reply,
    conflict,
    lagging_watch,
    expired_watch,
    late_creation,
    downtime,
    restart,
    // By hand, once the stage has settled.
    restore,
    replace,
    child_edited,
    child_deleted,
    child_copied,
    orphan,
  };

  Kind kind = Kind::none;
  std::size_t stage = 0;
  /// A write's type, the resource of a watch or a child, the kind and name of a late object, or `slow_collector`.
  std::string target{};
  std::size_t number = 0;  ///< From 1: which write of that type, child of that resource, or object of the stage.

  bool is_by_hand() const { return kind >= Kind::restore; }

  /// One word for a shell.
  std::string id() const;
  std::string words(const std::vector<testing::Stage>& scenario) const;
};

/// The target of an orphaning delete that the operator sees before the garbage collector does.
inline constexpr const char* slow_collector = "slow-collector";

/// A fault by hand that a settled stage allows. It is tried in the first stage that has this `situation`.
struct Opening {
  Fault fault{};
  Json situation{};
};

/// What happened in one stage of a run, and so what faults could strike it.
struct StageActivity {
  std::vector<NumberedWrite> writes{};
  std::vector<std::string> changed_caches{};  ///< Resources' full names.
  std::vector<Opening> openings{};
};

/// The kind that ids spell so, such as "child-edited". Throws `UsageError` if there is none.
Fault::Kind fault_kind_named(const std::string& name);

/// "stage 2", with its name if it has one.
std::string stage_title(const std::vector<testing::Stage>& scenario, std::size_t stage);

/// Every fault that could strike a scenario whose clean run did this.
std::vector<Fault> plan_faults(const std::vector<testing::Stage>& scenario, const std::vector<StageActivity>& clean);

}  // namespace skeg::detail
