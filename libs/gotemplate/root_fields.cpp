#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "gotemplate/syntax.hpp"

namespace skeg::gotemplate::detail {
namespace {

/// Follows the root through `with`, variables and template calls, as far as that can be known without data.
class RootTracker {
 public:
  explicit RootTracker(const Program& program) : program_(program) {}

  std::vector<RootField> find() {
    pending_.push_back(&program_.main);
    while (!pending_.empty()) {
      const Definition& definition = *pending_.back();
      pending_.pop_back();
      const Origin root = Path();
      variables_.assign(definition.slots, std::nullopt);
      variables_.front() = root;
      walk_body(definition.body, root);
    }
    std::ranges::stable_sort(found_, {}, &RootField::line);
    return std::move(found_);
  }

 private:
  using Path = std::vector<std::string>;
  /// Where below the root a value lies, if that is known.
  using Origin = std::optional<Path>;

  void walk_body(const std::vector<Node>& body, const Origin& dot) {
    for (const Node& node : body) {
      const Origin argument = walk_pipeline(node.pipeline, dot);
      if (node.type == Node::Type::call && argument && argument->empty()) {
        const auto called = program_.definitions.find(node.text);
        if (called != program_.definitions.end() && seen_.insert(node.text).second) pending_.push_back(&called->second);
      }
      for (const Branch& branch : node.branches) {
        Origin inner = walk_pipeline(branch.pipeline, dot);
        if (node.type == Node::Type::range_block) {
          inner.reset();
          for (const std::size_t slot : branch.pipeline.targets) variables_[slot].reset();
        }
        walk_body(branch.body, node.type == Node::Type::if_block || branch.pipeline.commands.empty() ? dot : inner);
      }
    }
  }

  Origin walk_pipeline(const Pipeline& pipeline, const Origin& dot) {
    Origin result;
    for (const Command& command : pipeline.commands) {
      for (const Operand& operand : command) result = walk_operand(operand, dot);
    }
    if (pipeline.commands.size() != 1 || pipeline.commands.front().size() != 1) result.reset();
    for (const std::size_t slot : pipeline.targets) variables_[slot] = pipeline.assigns ? std::nullopt : result;
    return result;
  }

  Origin walk_operand(const Operand& operand, const Origin& dot) {
    Origin origin;
    if (operand.type == Operand::Type::dot) origin = dot;
    if (operand.type == Operand::Type::variable) origin = variables_[operand.slot];
    if (operand.type == Operand::Type::parentheses) origin = walk_pipeline(*operand.pipeline, dot);
    if (!origin || operand.fields.empty()) return origin;
    for (const std::string_view field : operand.fields) origin->emplace_back(field);
    found_.push_back({*origin, operand.line});

    // Each use copies the path, so following a huge one would be quadratic.
    constexpr std::size_t most_bytes = 256;
    std::size_t bytes = 0;
    for (const std::string& field : *origin) bytes += sizeof(std::string) + field.size();
    return bytes <= most_bytes ? origin : std::nullopt;
  }

  const Program& program_;
  std::vector<const Definition*> pending_{};
  std::set<std::string_view> seen_{};
  std::vector<Origin> variables_{};
  std::vector<RootField> found_{};
};

}  // namespace

std::vector<RootField> find_root_fields(const Program& program) { return RootTracker(program).find(); }

}  // namespace skeg::gotemplate::detail
