#include "generator/crd_node.hpp"

#include <algorithm>

#include <skeg/model/error.hpp>
#include <skeg/model/yaml.hpp>

#include "support/text/json.hpp"
#include "support/text/text.hpp"
#include "support/text/utf8.hpp"

namespace skeg::generator {

using detail::format;

Node Node::operator[](std::string_view key) const& {
  expect(value_.is_object(), "a mapping");
  return {detail::member(value_, key), *this, std::string{key}};
}

std::vector<Node> Node::members() const& {
  expect(value_.is_object(), "a mapping");
  std::vector<Node> nodes;
  for (auto member = value_.begin(); member != value_.end(); ++member) nodes.push_back({*member, *this, member.key()});
  return nodes;
}

std::vector<Node> Node::items() const& {
  expect(value_.is_array(), "a list");
  std::vector<Node> nodes;
  for (const Json& item : value_) nodes.push_back({item, *this, std::to_string(nodes.size())});
  return nodes;
}

std::string Node::text() const {
  expect(value_.is_string(), "a string");
  return *this ? value_.get<std::string>() : "";
}

bool Node::flag() const {
  expect(value_.is_boolean(), "true or false");
  return *this && value_.get<bool>();
}

void Node::expect(bool holds, std::string_view expected) const {
  if (holds || !*this) return;
  const std::string found = value_.is_object() ? "mapping" : value_.is_array() ? "list" : value_.type_name();
  fail(format("expected {}, found a {}", expected, found));
}

void Node::fail(std::string_view cause) const {
  std::vector<std::string> steps;
  std::string field;
  for (const Node* node = this; node->parent_ != nullptr; node = node->parent_) {
    steps.insert(steps.begin(), node->step_);
    const std::string quoted = detail::json_quoted(detail::to_valid_utf8(node->step_, 100));
    const std::string step = quoted.substr(1, quoted.size() - 2);
    field.insert(0, node->parent_->value_.is_array() ? "[" + step + "]" : "." + step);
  }
  std::string place{origin_.name};
  if (!origin_.text.empty()) place += format(":{}", line_in_yaml(origin_.text, origin_.line, steps));
  if (!field.empty()) place += ": " + field.substr(1);
  throw ParseError(format("{}: {}", place, cause));
}

}  // namespace skeg::generator
