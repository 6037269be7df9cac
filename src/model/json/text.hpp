#pragma once

#include <string>
#include <string_view>

#include <skeg/model/json.hpp>

#include "model/types/field_path.hpp"

// Writes JSON that means the same to a YAML parser, which is what the server reads an apply body with.
// What JSON cannot hold throws `UsageError`, naming `path`.

namespace skeg::detail {

void append_json_string(std::string& out, std::string_view text, const FieldPath& path);
void append_json_number(std::string& out, double number, const FieldPath& path);
void append_json_number(std::string& out, float number, const FieldPath& path);
void append_json_tree(std::string& out, const Json& tree, const FieldPath& path);

/// The comma, if one is due, before the next item of the list or object that `out` ends in.
inline void append_json_separator(std::string& out) {
  if (out.back() != '{' && out.back() != '[') out += ',';
}

/// The start of an object's next member.
inline void append_json_key(std::string& out, std::string_view key, const FieldPath& path) {
  append_json_separator(out);
  append_json_string(out, key, path);
  out += ':';
}

}  // namespace skeg::detail
