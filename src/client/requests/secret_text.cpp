#include "client/requests/secret_text.hpp"

#include <skeg/model/codec.hpp>

#include "support/text/base64.hpp"
#include "support/text/json.hpp"
#include "support/text/secret_mask.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

bool writes_secret(const Call& call) {
  if (call.verb != Verb::create && call.verb != Verb::update && call.verb != Verb::patch) return false;
  if (call.path.empty()) return is_secret(call.resource);
  return call.path.starts_with("/api/") && call.path.find("/secrets") != std::string::npos;
}

void collect_values(const Json& node, bool secret, SecretMask& mask) {
  if (node.is_structured()) {
    for (const auto& [key, child] : node.items()) {
      // "value" is what a JSON patch sets, and kubectl copies a whole Secret into an annotation.
      const bool holds_values = key == "data" || key == "stringData" || key == "value" || key == "annotations";
      collect_values(child, secret || holds_values, mask);
    }
  } else if (secret && !node.is_null()) {
    const std::string text = node.is_string() ? node.get<std::string>() : node.dump();
    mask.add(text);
    mask.add(base64_decode(text).value_or(""));
  }
}

/// `Invalid value: "x": reason` becomes "Invalid value". Some kinds of cause never have a value.
std::string without_quotation(const StatusCause& cause) {
  const bool valueless = cause.reason == "FieldValueRequired" || cause.reason == "FieldValueForbidden" ||
                         cause.reason == "FieldValueTooLong";
  if (valueless) return cause.message;
  for (const char* opening : {"Invalid value", "Unsupported value", "Duplicate value", "Not found", "Too many"}) {
    if (cause.message.starts_with(opening)) return opening;
  }
  return cause.reason;
}

}  // namespace

std::string without_secret_values(const Call& call, std::string_view text) {
  if (!writes_secret(call)) return std::string{text};
  SecretMask mask;
  try {
    collect_values(parse_json(call.body), false, mask);
  } catch (const ParseError&) {
    return "(withheld, as it may quote the Secret)";
  }
  return mask.masked(text);
}

void withhold_secret_values(const Call& call, Status& status) {
  if (!writes_secret(call)) return;
  const int code = status.code.value_or(0);
  const bool about_content = code == 400 || code == 422 || code == 500;
  std::vector<std::string> causes;
  if (status.details) {
    for (StatusCause& cause : status.details->causes) {
      cause.message = without_secret_values(call, about_content ? without_quotation(cause) : cause.message);
      causes.push_back(cause.field + (cause.field.empty() ? "" : ": ") + cause.message);
    }
  }
  if (about_content) {
    status.message = (causes.empty() ? "the server did not accept the Secret; check its field names, types and base64"
                                     : "the Secret is invalid: " + joined(causes)) +
                     " (the server's own words are withheld, as they may quote its values)";
  } else {
    status.message = without_secret_values(call, status.message);
  }
}

void add_values_of(const Json& secret, SecretMask& mask) {
  for (const std::string_view field : {"data", "stringData"}) {
    for (const Json& value : member(secret, field)) {
      if (value.is_null()) continue;
      const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
      mask.add(field == "data" ? base64_decode(text).value_or(text) : text);
    }
  }
}

}  // namespace skeg::detail
