#pragma once

#include <functional>
#include <string>
#include <utility>

namespace skeg::detail {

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
