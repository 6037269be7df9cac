#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace skeg::detail {

/// Unpacks any number of gzip members in a row, as a server sends one for each flush. Throws `NetFailure` at anything
/// else. No I/O.
class Gunzip {
 public:
  Gunzip();
  ~Gunzip();
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;

  /// Appends up to `limit` bytes to `plain`, and removes what it has used from `packed`. Gives how many; fewer than
  /// `limit` only if it needs more.
  std::size_t unpack(std::string_view& packed, std::string& plain, std::size_t limit);

  /// Throws within a member.
  void expect_end() const;

 private:
  std::unique_ptr<z_stream_s> stream_;
  bool between_members_ = true;
};

/// Unpacks a whole body. One that comes to more than `limit` is refused without having been held in memory.
std::string gunzip(std::string_view packed, std::size_t limit);

}  // namespace skeg::detail
