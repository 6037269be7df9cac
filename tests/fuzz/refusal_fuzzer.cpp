#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "client/requests/refusal.hpp"
#include "client/requests/reply_headers.hpp"

// The input is the body of a write to a Secret, a NUL, and what the server said about it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skeg::detail;
  const std::string_view input{reinterpret_cast<const char*>(data), size};
  const std::size_t cut = input.find('\0');
  const std::string_view reply = input.substr(cut + 1);
  const Call call{.resource = {.version = "v1", .kind = "Secret", .plural = "secrets"},
                  .verb = Verb::patch,
                  .body = std::string{input.substr(0, cut)}};

  for (const int code : {403, 404, 422}) {
    const skeg::ApiError error = refusal(call, code, reply);
    if (error.code() != code || std::string_view{error.what()}.find_first_of("\r\n") != std::string_view::npos)
      std::abort();
  }
  if (const auto warning = parse_warning(reply); warning && warning->size() >= reply.size()) std::abort();
  if (const auto wait = parse_retry_after(std::string{reply}); wait && wait->count() < 0) std::abort();
  return 0;
}
