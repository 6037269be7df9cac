#pragma once

// How messages look in HTTP/1.1. No I/O.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "net/http/headers.hpp"

namespace skeg::detail {

struct Http1Head {
  std::string method{};  ///< Of a request, like `target`.
  std::string target{};
  int status{};
  HttpHeaders headers{};
  std::optional<std::uint64_t> content_length{};
  /// Whether another message may follow on the connection.
  bool keep_alive{};
};

/// Reads one request or one reply from bytes that come in pieces of any size. Throws `NetFailure` at what is malformed.
template <bool is_request>
class Http1Reader {
 public:
  /// `max_head` also bounds what stands between the pieces of a body. A reply to HEAD or CONNECT is `bodiless`.
  explicit Http1Reader(std::size_t max_head, bool bodiless = false);
  ~Http1Reader();
  Http1Reader(const Http1Reader&) = delete;
  Http1Reader& operator=(const Http1Reader&) = delete;

  void feed(std::string_view bytes);

  /// The head, if it has all been fed. Interim replies are skipped. Once it has given one, go on with `read_body`.
  std::optional<Http1Head> read_head();
  /// The part of the body that has been fed since the last call.
  std::string read_body();
  bool is_done() const;

  /// Whether the end of the connection, now, is the end of a whole message.
  bool ends_with_connection();

  /// What was fed beyond the message.
  std::string_view rest() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

using RequestReader = Http1Reader<true>;
using ReplyReader = Http1Reader<false>;

/// Throws `UsageError` at a line break or a NUL, with which a part could pass for more than one.
void check_head(std::string_view target, const HttpHeaders& headers);

/// Both check as `check_head` does.
std::string request_head(std::string_view method, std::string_view target, const HttpHeaders& headers);
std::string reply_head(int status, const HttpHeaders& headers);

/// A piece of a chunked body. An empty one ends it.
std::string body_chunk(std::string_view piece);

}  // namespace skeg::detail
