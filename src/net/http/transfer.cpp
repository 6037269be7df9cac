#include "net/http/transfer.hpp"

#include <new>
#include <utility>

namespace skeg::detail {

void Transfer::accept(ReplyHead arrived) {
  head = std::move(arrived);
  if (is_streaming()) on_progress();
}

void Transfer::append(std::string_view bytes) {
  if (bytes.empty()) return;
  bool fits = is_streaming() || body.size() + bytes.size() <= request.max_reply_bytes;
  try {
    if (fits) body += bytes;
  } catch (const std::bad_alloc&) {
    fits = false;
  }
  if (!fits) throw NetFailure(NetFailure::Kind::too_large, "the reply is too large");
  if (is_streaming()) on_progress();
}

void Transfer::end(const std::optional<NetFailure>& cause) {
  carrier = nullptr;
  done = true;
  // A copy would share its text with other threads, by a count that ThreadSanitizer cannot see.
  if (cause) failure.emplace(cause->kind(), cause->what());
  on_progress();
}

}  // namespace skeg::detail
