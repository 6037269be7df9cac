#include "net/http/http1_wire.hpp"

#include <utility>

#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/chunk_encode.hpp>
#include <boost/beast/http/parser.hpp>

#include "net/failure.hpp"

namespace skeg::detail {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;

constexpr int most_interim_replies = 16;
constexpr unsigned version_1_1 = 11;

/// Beast's own string body would reserve whatever length the peer announces.
struct GrowingBody {
  using value_type = std::string;

  struct reader {
    reader(auto& /*head*/, std::string& text) : body(text) {}
    static void init(const boost::optional<std::uint64_t>& /*length*/, beast::error_code& error) { error = {}; }
    static void finish(beast::error_code& error) { error = {}; }

    std::size_t put(const auto& pieces, beast::error_code& error) {
      error = {};
      const std::size_t before = body.size();
      for (const auto piece : beast::buffers_range_ref(pieces)) {
        body.append(static_cast<const char*>(piece.data()), piece.size());
      }
      return body.size() - before;
    }

    std::string& body;
  };
};

template <bool is_request>
void add_fields(http::header<is_request>& head, std::string_view target, const HttpHeaders& headers) {
  check_head(target, headers);
  for (const auto& [name, value] : headers) {
    beast::error_code error;
    head.insert(http::string_to_field(name), name, value, error);
    if (error) throw UsageError("a header is too long for HTTP/1.1");
  }
}

}  // namespace

template <bool is_request>
struct Http1Reader<is_request>::State {
  const std::size_t max_head;
  const bool bodiless;
  std::optional<http::parser<is_request, GrowingBody>> parser{};
  std::string input{};
  std::size_t consumed = 0;
  std::size_t overhead = 0;  // What has been consumed since the last byte of the body.
  int interim_replies = 0;

  void begin() {
    parser.emplace();
    parser->header_limit(static_cast<std::uint32_t>(max_head));
    parser->body_limit(boost::none);
    parser->skip(bodiless);
    overhead = 0;
  }

  /// False if it needs more.
  bool advance() {
    const std::string_view bytes = std::string_view{input}.substr(consumed);
    if (bytes.empty()) return false;
    const std::size_t body_before = parser->get().body().size();
    beast::error_code error;
    const std::size_t taken = parser->put(boost::asio::buffer(bytes), error);
    consumed += taken;
    overhead = parser->get().body().size() > body_before ? 0 : overhead + taken;
    const bool needs_more = error == http::error::need_more;
    if (overhead + (needs_more ? bytes.size() - taken : 0) > max_head || error == http::error::header_limit ||
        error == http::error::header_field_name_too_large || error == http::error::header_field_value_too_large) {
      throw NetFailure(NetFailure::Kind::long_head, "the headers are too large");
    }
    if (error && !needs_more) throw NetFailure(NetFailure::Kind::broken, "malformed HTTP/1.1: " + error.message());
    return !needs_more;
  }
};

template <bool is_request>
Http1Reader<is_request>::Http1Reader(std::size_t max_head, bool bodiless)
    : state_(new State{.max_head = max_head, .bodiless = bodiless}) {
  state_->begin();
}

template <bool is_request>
Http1Reader<is_request>::~Http1Reader() = default;

template <bool is_request>
void Http1Reader<is_request>::feed(std::string_view bytes) {
  state_->input.erase(0, std::exchange(state_->consumed, 0));
  state_->input += bytes;
}

template <bool is_request>
std::optional<Http1Head> Http1Reader<is_request>::read_head() {
  auto& parser = state_->parser;
  Http1Head head;
  while (true) {
    while (!parser->is_header_done()) {
      if (!state_->advance()) return std::nullopt;
    }
    if constexpr (is_request) {
      head.method = parser->get().method_string();
      head.target = parser->get().target();
      break;
    } else {
      head.status = static_cast<int>(parser->get().result_int());
      if (head.status >= 200 || head.status == 101) break;
      if (++state_->interim_replies > most_interim_replies) {
        throw NetFailure(NetFailure::Kind::long_head, "the interim replies do not end");
      }
      state_->begin();
    }
  }
  for (const auto& field : parser->get()) head.headers.emplace_back(field.name_string(), field.value());
  if (const auto length = parser->content_length()) head.content_length = *length;
  head.keep_alive = parser->keep_alive() && parser->get().version() == version_1_1;
  state_->overhead = 0;
  return head;
}

template <bool is_request>
std::string Http1Reader<is_request>::read_body() {
  for (bool more = true; more && !is_done();) more = state_->advance();
  return std::exchange(state_->parser->get().body(), {});
}

template <bool is_request>
bool Http1Reader<is_request>::is_done() const {
  return state_->parser->is_done();
}

template <bool is_request>
bool Http1Reader<is_request>::ends_with_connection() {
  return state_->parser->is_header_done() && state_->parser->need_eof();
}

template <bool is_request>
std::string_view Http1Reader<is_request>::rest() const {
  return std::string_view{state_->input}.substr(state_->consumed);
}

template class Http1Reader<true>;
template class Http1Reader<false>;

void check_head(std::string_view target, const HttpHeaders& headers) {
  const auto breaks = [](char c) { return c == '\r' || c == '\n' || c == '\0'; };
  const auto ends_word = [&](char c) { return breaks(c) || c == ' '; };
  const auto is_bad = [&](const auto& header) {
    return std::ranges::any_of(header.first, ends_word) || std::ranges::any_of(header.second, breaks);
  };
  if (std::ranges::any_of(target, ends_word) || std::ranges::any_of(headers, is_bad)) {
    throw UsageError("a path or a header holds a character that HTTP does not allow there");
  }
}

std::string request_head(std::string_view method, std::string_view target, const HttpHeaders& headers) {
  http::request_header<> head;
  head.method_string(method);
  head.target(target);
  add_fields(head, target, headers);
  return beast::buffers_to_string(http::fields::writer{head, version_1_1, head.method()}.get());
}

std::string reply_head(int status, const HttpHeaders& headers) {
  http::response_header<> head;
  add_fields(head, "", headers);
  return beast::buffers_to_string(http::fields::writer{head, version_1_1, static_cast<unsigned>(status)}.get());
}

std::string body_chunk(std::string_view piece) {
  return beast::buffers_to_string(http::make_chunk(boost::asio::buffer(piece)));
}

}  // namespace skeg::detail
