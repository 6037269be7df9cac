#pragma once

#include <string>

#include "control/reading.hpp"

namespace skeg::detail {

struct UpdateRules {
  std::vector<std::string> initial{};    ///< Fields that keep their live values,
  const Json* initial_values = nullptr;  ///< or get those that they have in this object.
  bool reset_status = false;
};

/// Keeps one set of fields on one existing object, with as few requests as it can.
class Applier {
 public:
  /// `wanted` is the apply body. A `marked` one carries a digest of itself, by which a field that it no longer has
  /// is noticed without a request.
  Applier(Gateway& gateway, const Binding& binding, Key key, Json wanted, std::string manager, bool marked);

  const Json& wanted() const { return wanted_; }

  /// Whether earlier passes of this object have seen the other one exist.
  bool was_applied_before() const;

  /// Throws `ApiError` 409 if it exists.
  RecordPtr create(Json body);

  /// Applies unless that would change nothing. Throws an `ApiError` that `is_outdated` if `current` is not the stored
  /// version.
  RecordPtr update(const RecordPtr& current, const UpdateRules& rules = {});

 private:
  Applied& memory() const;
  Json tree(const Record& record) const;
  RecordPtr send_apply(const Json& body, bool dry_run, bool force = true) const;
  RecordPtr remember(RecordPtr record, const Json& live);
  void remove_outdated_status(Json& body, const Json& live) const;
  bool must_yield(const Json& body);
  void warn_of_fight(const Json& body) const;

  Gateway& gateway_;
  const Binding& binding_;
  Key key_;
  Json wanted_;
  std::size_t wanted_hash_;
  std::string manager_;
  bool marked_;
};

/// Turns an encoded object into an apply body for `key`: without status and what the server sets, and with a Secret's
/// `stringData` as `data`, since the server would neither show nor ever remove it.
Json apply_body(Json object, const Resource& resource, const Key& key);

/// JSON pointers into an encoded object, as pointers into its apply body.
std::vector<std::string> paths_in_body(std::vector<std::string> paths, const Resource& resource);

}  // namespace skeg::detail
