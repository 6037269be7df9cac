#include "support/text/config_node.hpp"

#include <utility>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>

#include "support/text/base64.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {

ConfigNode::ConfigNode(const Json& root, std::string source) : value_(&root), source_(std::move(source)) {}

ConfigNode ConfigNode::operator[](std::string_view key) const {
  expect(Json::value_t::object, "must be a map");
  return child(member(*value_, key), path_ + (path_.empty() ? "" : ".") + std::string{key});
}

std::vector<ConfigNode> ConfigNode::items() const {
  expect(Json::value_t::array, "must be a list");
  std::vector<ConfigNode> result;
  for (const auto& item : *value_) result.push_back(child(item, detail::format("{}[{}]", path_, result.size())));
  return result;
}

std::vector<std::string> ConfigNode::keys() const {
  expect(Json::value_t::object, "must be a map");
  std::vector<std::string> result;
  for (const auto& item : value_->items()) result.push_back(item.key());
  return result;
}

std::string ConfigNode::text() const {
  expect(Json::value_t::string, value_->is_primitive() ? "must be a string; put it in quotes" : "must be a string");
  return present() ? value_->get<std::string>() : "";
}

std::vector<std::string> ConfigNode::texts() const {
  std::vector<std::string> result;
  for (const auto& item : items()) result.push_back(item.text());
  return result;
}

bool ConfigNode::flag() const {
  expect(Json::value_t::boolean, "must be true or false, without quotes");
  return present() && value_->get<bool>();
}

std::string ConfigNode::data() const {
  auto bytes = base64_decode(text());
  if (!bytes) fail("is not base64");
  return std::move(*bytes);
}

void ConfigNode::fail(std::string_view problem) const {
  throw ConfigError(detail::format("{}: {} {}", source_, path_.empty() ? "the document" : path_, problem));
}

ConfigNode ConfigNode::child(const Json& value, std::string path) const {
  ConfigNode node{value, source_};
  node.path_ = std::move(path);
  return node;
}

void ConfigNode::expect(Json::value_t type, std::string_view problem) const {
  if (present() && value_->type() != type) fail(problem);
}

}  // namespace skeg::detail
