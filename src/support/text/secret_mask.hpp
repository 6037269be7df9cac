#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <skeg/model/json.hpp>
#include <skeg/model/kind.hpp>

namespace skeg::detail {

inline const Resource secret_resource{.version = "v1", .kind = "Secret", .plural = "secrets"};

inline bool is_secret(const Resource& resource) { return resource.group.empty() && resource.plural == "secrets"; }

/// Replaces secret values in text by "[secret]". It finds a value as it is, escaped for JSON or a URL, line by line,
/// and anywhere inside base64.
class SecretMask {
 public:
  void add(std::string_view value);

  /// Adds the values of a Secret, or of a patch of one.
  void add_values_of(const Json& secret);

  /// Masking the result again changes nothing.
  std::string masked(std::string_view text) const;

 private:
  bool is_encoded_in(std::string_view word) const;

  std::set<std::pair<std::size_t, std::string>> forms_;  // Shortest first, so a search of a short text ends early.
};

/// While it lives, the lines that this thread logs go through `mask`.
class MaskedLogs {
 public:
  explicit MaskedLogs(std::function<std::string(std::string)> mask)
      : mask_(std::move(mask)), outer_(std::exchange(current_, this)) {}
  ~MaskedLogs() { current_ = outer_; }
  MaskedLogs(const MaskedLogs&) = delete;
  MaskedLogs& operator=(const MaskedLogs&) = delete;

  static std::string masked(std::string text) { return current_ != nullptr ? current_->mask_(std::move(text)) : text; }

 private:
  static inline thread_local const MaskedLogs* current_ = nullptr;

  std::function<std::string(std::string)> mask_;
  const MaskedLogs* outer_;
};

}  // namespace skeg::detail
