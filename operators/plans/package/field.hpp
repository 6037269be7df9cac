#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <skeg/model/json.hpp>

namespace skeg::plans {

/// The mapping that a YAML file holds, which is empty if the file is. Throws `ParseError` for anything else.
Json parse_mapping(std::string_view text, const std::string& file);

/// A place in a parsed file, read as leniently as Go reads YAML into a struct: null is absent, a number or boolean
/// serves as text, and a key may differ in case. What does not fit throws a `ParseError` that names file and field.
class Field {
 public:
  /// `root` must outlive this and every Field that comes of it.
  Field(const Json& root, std::string file) : value_(&root), file_(std::move(file)) {}

  Field operator[](const std::string& key) const;
  std::vector<Field> items() const;
  std::vector<std::pair<std::string, Field>> entries() const;

  bool present() const { return !value_->is_null(); }
  const Json& json() const { return *value_; }
  std::string text() const;
  std::string required_text() const;
  std::vector<std::string> texts() const;
  std::optional<bool> flag() const;

  /// "operator.yaml: tasks[2].name"
  std::string place() const { return file_ + ": " + path_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  Field child(const Json& value, const std::string& step) const;

  const Json* value_;
  std::string file_;
  std::string path_;
};

}  // namespace skeg::plans
