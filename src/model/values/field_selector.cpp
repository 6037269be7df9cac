#include <algorithm>
#include <utility>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/model/selector.hpp>

#include "support/text/scanner.hpp"

namespace skeg {
namespace {

constexpr std::string_view escaped_characters = "\\,=";

[[noreturn]] void bad_field_selector(std::string_view cause) {
  throw ParseError(detail::format("field selector: {}", cause));
}

// A path cannot be escaped, so it must not hold anything that the grammar gives a meaning.
bool is_path(std::string_view path) {
  const auto is_allowed = [](char c) { return c > ' ' && c <= '~' && c != '!' && c != '\\' && c != ',' && c != '='; };
  return !path.empty() && std::ranges::all_of(path, is_allowed);
}

std::string read_value(detail::Scanner& in) {
  std::string value{in.take_until(escaped_characters)};
  while (in.accept("\\")) {
    const std::string_view escaped = in.rest().substr(0, 1);
    if (!in.accept_one_of(escaped_characters)) bad_field_selector(R"(only '\', ',' and '=' may follow a backslash)");
    value.append(escaped).append(in.take_until(escaped_characters));
  }
  if (in.rest().starts_with('=')) bad_field_selector("a '=' in a value needs a backslash before it");
  return value;
}

bool field_equals(const Json& field, const std::string& value) {
  if (field.is_string()) return field.get_ref<const std::string&>() == value;
  return field.is_number() || field.is_boolean() ? field.dump() == value : value.empty();
}

}  // namespace

FieldSelector FieldSelector::parse(std::string_view text) {
  FieldSelector selector;
  for (detail::Scanner in{text}; !in.done();) {
    if (in.accept(",")) continue;
    std::string path{in.take_until("!=,")};
    const Op op = in.accept("!=") ? Op::not_equals : Op::equals;
    if (op == Op::equals && !in.accept("==") && !in.accept("="))
      bad_field_selector("expected = or != after a field's path");
    selector.add({std::move(path), op, read_value(in)});
  }
  selector.normalise();
  return selector;
}

FieldSelector FieldSelector::where(std::string path, Op op, std::string value) const {
  FieldSelector narrower = *this;
  narrower.add({std::move(path), op, std::move(value)});
  narrower.normalise();
  return narrower;
}

bool FieldSelector::matches(const Json& object) const {
  return std::ranges::all_of(requirements_, [&](const Requirement& requirement) {
    const bool equal = field_equals(value_at(object, requirement.path), requirement.value);
    return equal == (requirement.op == Op::equals);
  });
}

std::string FieldSelector::str() const {
  std::string text;
  for (const auto& [path, op, value] : requirements_) {
    if (!text.empty()) text += ',';
    text.append(path).append(op == Op::equals ? "=" : "!=");
    for (const char c : value) {
      if (escaped_characters.find(c) != std::string_view::npos) text += '\\';
      text += c;
    }
  }
  return text;
}

void FieldSelector::add(Requirement requirement) {
  if (!is_path(requirement.path))
    bad_field_selector("a field's path must be like metadata.name, with no spaces or operators");
  requirements_.push_back(std::move(requirement));
}

void FieldSelector::normalise() {
  std::sort(requirements_.begin(), requirements_.end());
  requirements_.erase(std::unique(requirements_.begin(), requirements_.end()), requirements_.end());
}

}  // namespace skeg
