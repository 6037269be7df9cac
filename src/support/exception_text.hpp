#pragma once

#include <exception>
#include <string>

namespace skeg::detail {

/// What an exception says, whatever its type.
inline std::string exception_text(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

inline std::string current_exception_text() { return exception_text(std::current_exception()); }

}  // namespace skeg::detail
