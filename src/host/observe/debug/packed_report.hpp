#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include "control/pass/report.hpp"

namespace skeg::detail {

/// The report of a pass that has ended, in one allocation and a third of the memory. It leaves out the controller, the
/// resource and the key, which all passes of an object share.
class PackedReport {
 public:
  explicit PackedReport(const PassReport& report);

  PassReport unpack() const;

  std::chrono::system_clock::time_point started() const { return started_; }
  std::string_view uid() const;
  std::size_t size() const { return bytes_.size(); }

 private:
  std::chrono::system_clock::time_point started_;
  std::string bytes_;
};

}  // namespace skeg::detail
