#include "samples.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include <skeg/model/time.hpp>

#include "model/types/access.hpp"
#include "support/text/base64.hpp"

namespace skeg::test {
namespace {

using detail::Field;
using detail::Shape;
using detail::Type;
using detail::Wire;

class Sampler {
 public:
  Sampler(Filling filling, unsigned seed) : filling_(filling), random_(seed) {}

  Json structure(const Type& type) {
    Json object = Json::object();
    if (filling_ == Filling::bare) return object;
    // A struct that holds itself is filled twice over, and then only with scalars.
    const bool scalars_only = std::ranges::count(open_, &type) > 0;
    open_.push_back(&type);
    for (const Field& field : type.table.fields) {
      if (filling_ == Filling::random && roll(2) == 0) continue;
      if (scalars_only && (holds(*field.type, type) || is_union(field.wire))) continue;
      Json member = value(*field.type, field);
      // Such a zero cannot come back from the server in either format.
      if (filling_ == Filling::random && field.zero_is_unset && (member == 0 || member == false)) continue;
      if (!member.is_null()) object[field.name] = std::move(member);
    }
    open_.pop_back();
    return object;
  }

 private:
  static bool holds(const Type& outer, const Type& inner) {
    return &outer == &inner || (outer.element != nullptr && holds(*outer.element, inner));
  }
  static bool is_union(Wire wire) { return wire >= Wire::schema_or_array; }

  unsigned roll(unsigned sides) { return random_() % sides; }

  Json value(const Type& type, const Field& field) {
    switch (type.shape) {
      case Shape::structure:
        return structure(type);
      case Shape::optional:
        return value(*type.element, field);
      case Shape::list:
      case Shape::map:
        return container(type, field);
      default:
        if (filling_ == Filling::hollow) return nullptr;
        return is_union(field.wire) ? schema_union(field.wire) : leaf(type);
    }
  }

  Json container(const Type& type, const Field& field) {
    // Two of every struct would double the size at each level.
    const bool several = filling_ == Filling::random || (filling_ == Filling::rich && !type.element->create);
    Json items;
    for (unsigned count = several ? 1 + roll(2) : 1; count > 0; --count) {
      Json item = value(*type.element, field);
      if (item.is_null()) continue;
      (type.shape == Shape::map ? items["key" + std::to_string(++serial_)] : items.emplace_back()) = std::move(item);
    }
    return items;
  }

  Json schema_union(Wire wire) {
    if (filling_ == Filling::zeros && wire == Wire::schema_or_bool) return false;
    Json schema = filling_ == Filling::zeros ? Json::object() : Json{{"type", "string"}, {"maxLength", 0}};
    if (filling_ == Filling::zeros || roll(2) == 0) return schema;
    if (wire == Wire::schema_or_bool) return roll(2) == 0;
    return wire == Wire::schema_or_array ? Json::array({schema, {{"items", schema}}}) : Json::array({"a", "b"});
  }

  Json leaf(const Type& type) {
    const bool zero = filling_ == Filling::zeros || (filling_ == Filling::random && roll(4) == 0);
    const int number = zero ? 0 : ++serial_;
    std::string text = zero ? "" : "text-é-" + std::to_string(number);
    const auto moment = std::chrono::sys_seconds{} + number * std::chrono::microseconds{86'400'123'456};
    switch (type.shape) {
      case Shape::boolean:
        // Neighbours must differ at times, or swapped numbers would go unseen; seeds vary which.
        return !zero && roll(3) != 0;
      case Shape::signed_integer:
        if (filling_ != Filling::random || zero || roll(2) == 0) return number;
        return roll(2) == 0 ? Json(detail::range_of(type).min) : Json(detail::range_of(type).max);
      case Shape::floating:
        return number / 4.0;
      case Shape::bytes:
        return detail::base64_encode(zero ? "" : text + std::string("\xFF\0", 2));
      case Shape::quantity:
        return zero ? "0" : std::to_string(number * 10 + 1) + "m";
      case Shape::int_or_string:
        return roll(2) == 0 ? Json(number) : Json(text);
      case Shape::time:
        return Time(moment).str();
      case Shape::micro_time:
        return MicroTime(moment).str();
      case Shape::json:
        return zero ? Json::object() : Json{{"f:" + text, Json::object()}};
      default:
        return text;
    }
  }

  Filling filling_;
  std::mt19937 random_;
  std::vector<const Type*> open_;
  int serial_ = 0;
};

}  // namespace

Json sample_of(const Type& type, Filling filling, unsigned seed) { return Sampler(filling, seed).structure(type); }

}  // namespace skeg::test
