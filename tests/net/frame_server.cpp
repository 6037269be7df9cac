#include "frame_server.hpp"

#include <openssl/ssl.h>

#include "net/link/tls.hpp"

namespace skeg::test {
namespace {

constexpr std::size_t frame_header_size = 9, largest_frame = 16384;

std::uint32_t number_in(std::string_view bytes) {
  std::uint32_t value = 0;
  for (const char byte : bytes) value = value << 8U | static_cast<std::uint8_t>(byte);
  return value;
}

std::string path_in(nghttp2_hd_inflater* inflater, std::string_view block) {
  std::string path;
  for (int flags = 0; (flags & NGHTTP2_HD_INFLATE_FINAL) == 0;) {
    nghttp2_nv field{};
    const auto size = nghttp2_hd_inflate_hd3(inflater, &field, &flags,
                                             reinterpret_cast<const std::uint8_t*>(block.data()), block.size(), 1);
    if (size < 0) throw Error("the client sent malformed headers");
    block.remove_prefix(static_cast<std::size_t>(size));
    if ((flags & NGHTTP2_HD_INFLATE_EMIT) != 0 && std::string(field.name, field.name + field.namelen) == ":path") {
      path.assign(field.value, field.value + field.valuelen);
    }
  }
  nghttp2_hd_inflate_end_headers(inflater);
  return path;
}

detail::Acceptor::Options speaking_http2(const detail::KeyPair& authority) {
  const auto pair = detail::make_serving_certificate(authority, {.common_name = "frames", .hosts = {"127.0.0.1"}});
  const detail::TlsContext context = detail::make_server_context(pair.certificate, pair.key, "");
  const auto choose_first = [](SSL*, const unsigned char** name, unsigned char* size, const unsigned char* offer,
                               unsigned, void*) {
    *size = *offer;
    *name = offer + 1;
    return SSL_TLSEXT_ERR_OK;
  };
  SSL_CTX_set_alpn_select_cb(context.get(), choose_first, nullptr);
  return {.layers = [context] {
    detail::Layers layers;
    layers.push_back(detail::tls_server(context));
    return layers;
  }};
}

}  // namespace

std::string big_endian(std::uint32_t value) {
  return {char(value >> 24U), char(value >> 16U), char(value >> 8U), char(value)};
}

std::string frame(std::uint8_t type, std::uint8_t flags, std::int32_t stream, const std::string& payload) {
  return big_endian(payload.size()).substr(1) + char(type) + char(flags) + big_endian(stream) + payload;
}

std::string literal_header(const std::string& name, const std::string& value) {
  return std::string{'\0', char(name.size())} + name + char(value.size()) + value;
}

std::string accepted(std::int32_t stream, const std::string& headers) {
  return frame(NGHTTP2_HEADERS, NGHTTP2_FLAG_END_HEADERS, stream, literal_header(":status", "200") + headers);
}

std::string data(std::int32_t stream, const std::string& bytes, bool last) {
  std::string frames;
  for (std::size_t at = 0; at < bytes.size(); at += largest_frame) {
    frames += frame(NGHTTP2_DATA, 0, stream, bytes.substr(at, largest_frame));
  }
  return last ? frames + frame(NGHTTP2_DATA, NGHTTP2_FLAG_END_STREAM, stream) : frames;
}

FrameServer::FrameServer(Script script, std::string greeting)
    : script_(std::move(script)),
      greeting_(std::move(greeting)),
      acceptor_(detail::listen_on("127.0.0.1:0", 16), speaking_http2(authority_),
                [this](detail::Connection& connection) { serve(connection); }) {}

Config FrameServer::config() const {
  return {.server = "https://127.0.0.1:" + std::to_string(acceptor_.port()), .tls = {.ca = authority_.certificate}};
}

void FrameServer::serve(detail::Connection& connection) {
  constexpr detail::Instant never = detail::Instant::max();
  ++connections;
  if (!connection.await_open(never) || !connection.write(greeting_, never)) return;
  nghttp2_hd_inflater* inflater = nullptr;
  nghttp2_hd_inflate_new(&inflater);
  const std::unique_ptr<nghttp2_hd_inflater, decltype(&nghttp2_hd_inflate_del)> owner{inflater, nghttp2_hd_inflate_del};

  std::string input;
  const auto has = [&](std::size_t size) {
    while (input.size() < size && connection.await_input(never)) input += connection.take();
    return input.size() >= size;
  };
  for (std::size_t used = NGHTTP2_CLIENT_MAGIC_LEN; has(used + frame_header_size);) {
    input.erase(0, used);
    used = frame_header_size + number_in(input.substr(0, 3));
    if (!has(used)) return;
    const std::string payload = input.substr(frame_header_size, used - frame_header_size);
    const bool is_ack = (input[4] & NGHTTP2_FLAG_ACK) != 0;
    if (input[3] == NGHTTP2_SETTINGS && !is_ack) connection.write(frame(NGHTTP2_SETTINGS, NGHTTP2_FLAG_ACK, 0), never);
    if (input[3] == NGHTTP2_PING && !is_ack) {
      ++pings;
      connection.write(frame(NGHTTP2_PING, NGHTTP2_FLAG_ACK, 0, payload), never);
    }
    if (input[3] != NGHTTP2_HEADERS) continue;
    ++requests;
    const auto stream = static_cast<std::int32_t>(number_in(input.substr(5, 4)));
    connection.write(script_({connection, stream, path_in(inflater, payload)}), never);
  }
}

}  // namespace skeg::test
