#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "net/http/gunzip.hpp"
#include "net/http/http1_wire.hpp"
#include "net/http/tunnels.hpp"

namespace {

using namespace skeg::detail;

constexpr std::size_t piece_size = 7;

void read_url(std::string_view input) {
  if (percent_decoded(input).size() > input.size() || split_query(input).size() > input.size()) std::abort();
  const auto url = split_url("http://" + std::string{input});
  if (!url) return;
  const auto again = split_url("http://" + url->host + url->path);
  if (!again || again->host != url->host || again->path != url->path || again->port) std::abort();
}

template <class Reader>
void read_message(Reader reader, std::string_view opening, std::string_view input) {
  reader.feed(opening);
  bool has_head = false;
  std::size_t body_size = 0;
  for (std::size_t at = 0; at < input.size() && !reader.is_done(); at += piece_size) {
    reader.feed(input.substr(at, piece_size));
    has_head = has_head || reader.read_head();
    if (has_head) body_size += reader.read_body().size();
  }
  if (body_size > input.size()) std::abort();
}

void read_request(std::string_view input) { read_message(RequestReader{256}, "POST / HTTP/1.1\r\n", input); }

void read_chunks(std::string_view input) {
  read_message(ReplyReader{256}, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", input);
}

void read_gzip(std::string_view input) {
  if (gunzip(std::string{"\x1f\x8b\x08\0\0\0\0\0\0\3", 10}.append(input), 1000).size() > 1000) std::abort();
}

void read_socks(std::string_view input) {
  const auto tunnel = socks_tunnel({.user = "u"}, {"host", 1});
  std::string up, down;
  for (std::size_t at = 0; at < input.size(); at += piece_size) tunnel->receive(input.substr(at, piece_size), up, down);
  if (!input.ends_with(up) || (!up.empty() && !tunnel->is_open())) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto read : {read_url, read_request, read_chunks, read_gzip, read_socks}) {
    try {
      read({reinterpret_cast<const char*>(data), size});
    } catch (const NetFailure&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  return 0;
}
