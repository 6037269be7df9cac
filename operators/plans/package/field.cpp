#include "plans/package/field.hpp"

#include <cctype>

#include <skeg/model/error.hpp>
#include <skeg/model/yaml.hpp>

#include "support/text/text.hpp"

namespace skeg::plans {

Json parse_mapping(std::string_view text, const std::string& file) {
  std::vector<Json> documents = parse_yaml(text, file);
  if (documents.empty()) return Json::object();
  if (documents.size() > 1) throw ParseError(file + ": holds several YAML documents; join them into one");
  if (!documents.front().is_object()) throw ParseError(file + ": must hold a mapping");
  return std::move(documents.front());
}

Field Field::child(const Json& value, const std::string& step) const {
  Field field(value, file_);
  field.path_ = path_.empty() || step.starts_with('[') ? path_ + step : path_ + "." + step;
  return field;
}

Field Field::operator[](const std::string& key) const {
  static const Json absent;
  if (!present()) return child(absent, key);
  if (!value_->is_object()) fail("must be a mapping");
  if (const auto exact = value_->find(key); exact != value_->end()) return child(*exact, key);
  for (const auto& [name, value] : value_->get_ref<const Json::object_t&>()) {
    if (name.size() == key.size() && detail::lower_case(name) == detail::lower_case(key)) return child(value, name);
  }
  return child(absent, key);
}

std::vector<Field> Field::items() const {
  std::vector<Field> items;
  if (!present()) return items;
  if (!value_->is_array()) fail("must be a list");
  for (const Json& item : *value_) items.push_back(child(item, "[" + std::to_string(items.size()) + "]"));
  return items;
}

std::vector<std::pair<std::string, Field>> Field::entries() const {
  std::vector<std::pair<std::string, Field>> entries;
  if (!present()) return entries;
  if (!value_->is_object()) fail("must be a mapping");
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>())
    entries.emplace_back(key, child(value, key));
  return entries;
}

std::string Field::text() const {
  if (value_->is_structured()) fail("must be text");
  if (value_->is_string()) return value_->get<std::string>();
  return present() ? value_->dump() : "";
}

std::string Field::required_text() const {
  std::string value = text();
  if (value.empty()) fail("is missing");
  return value;
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> values;
  for (const Field& item : items()) values.push_back(item.text());
  return values;
}

std::optional<bool> Field::flag() const {
  if (!present()) return std::nullopt;
  const std::string word = value_->is_structured() ? "" : detail::lower_case(text());
  if (word != "true" && word != "false") fail("must be true or false");
  return word == "true";
}

void Field::fail(const std::string& cause) const { throw ParseError(place() + " " + cause); }

}  // namespace skeg::plans
