#include "host/webhook/conversion.hpp"

#include <skeg/client/log.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/model/key.hpp>

#include "support/exception_text.hpp"
#include "support/text/abridged.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

/// A version of a kind. The stored one needs no conversion.
struct KindVersion {
  const KindInfo* kind = nullptr;
  const ConversionSpec* conversion = nullptr;
};

class ObjectConverter {
 public:
  ObjectConverter(const std::vector<ConversionSpec>& conversions, const WebhookObserver& observer)
      : conversions_(conversions), observer_(observer) {}

  Json convert(const Json& object, const std::string& desired) const {
    const std::string kind = text_at(object, "kind");
    const KindVersion from = find(text_at(object, "apiVersion"), kind);
    const KindVersion to = find(desired, kind);
    if (from.kind->resource.group != to.kind->resource.group) throw Error("the two versions differ in group");
    if (from.kind == to.kind) return object;

    Value value(from.kind->type);
    decode_tree(value.type(), object, value.get());
    if (from.conversion) value = step(value, *from.conversion->stored, from.conversion->to_stored);
    if (to.conversion) value = step(value, *to.kind, to.conversion->from_stored);

    Json converted = encode_tree(value.type(), value.get());
    converted["metadata"] = kept_metadata(object, metadata_of(value.type(), value.get()));
    return converted;
  }

 private:
  KindVersion find(const std::string& api_version, const std::string& kind) const {
    const auto is = [&](const KindInfo* known) {
      return known->resource.kind == kind && known->resource.api_version() == api_version;
    };
    for (const ConversionSpec& conversion : conversions_) {
      if (is(conversion.stored)) return {.kind = conversion.stored};
      if (is(conversion.served)) return {.kind = conversion.served, .conversion = &conversion};
    }
    throw Error(format("the operator does not know {} {}", api_version, kind));
  }

  Value step(const Value& from, const KindInfo& target, const ErasedConverter& converter) const {
    const ObjectMeta& original = metadata_of(from.type(), from.get());
    Value to(target.type);
    ObjectMeta& metadata = metadata_of(to.type(), to.get());
    metadata = original;
    try {
      converter(from.get(), to.get());
    } catch (...) {
      if (observer_.handler_threw) observer_.handler_threw(true);
      throw;
    }
    // `to = {.spec = ...}` wipes the metadata, which is not a wish to drop every label.
    if (equal(metadata, ObjectMeta{})) metadata = original;
    return to;
  }

  /// As it was sent, with fields that `ObjectMeta` may not know. The server accepts no other change.
  static Json kept_metadata(const Json& object, const ObjectMeta& edited) {
    Json metadata = member(object, "metadata");
    if (!metadata.is_object()) metadata = Json::object();
    const auto take = [&](const char* name, const std::map<std::string, std::string>& values) {
      metadata.erase(name);
      if (!values.empty()) metadata[name] = values;
    };
    take("labels", edited.labels);
    take("annotations", edited.annotations);
    return metadata;
  }

  const std::vector<ConversionSpec>& conversions_;
  const WebhookObserver& observer_;
};

}  // namespace

Json convert_objects(const std::vector<ConversionSpec>& conversions, const Json& request,
                     const WebhookObserver& observer) {
  const std::string desired = text_at(request, "desiredAPIVersion");
  const Json& objects = member(request, "objects");
  if (desired.empty()) throw ParseError("request.desiredAPIVersion is missing");
  if (!objects.is_array()) throw ParseError("request.objects is not a list");

  const ObjectConverter converter(conversions, observer);
  Json converted = Json::array();
  for (const Json& object : objects) {
    try {
      converted.push_back(converter.convert(object, desired));
    } catch (...) {
      const Json& metadata = member(object, "metadata");
      const Key key(text_at(metadata, "namespace"), text_at(metadata, "name"));
      constexpr std::size_t longest_cause = 4096;
      const std::string message = format("cannot convert {} {} to {}: {}", text_at(object, "kind"), key.str(), desired,
                                         abridged(current_exception_text(), longest_cause));
      Log().error("{}", message);
      return Json::object({{"result", {{"status", "Failure"}, {"message", message}}}});
    }
  }
  return {{"result", Json::object({{"status", "Success"}})}, {"convertedObjects", std::move(converted)}};
}

}  // namespace skeg::detail
