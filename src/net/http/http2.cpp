#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <new>
#include <tuple>
#include <utility>
#include <vector>

#define NGHTTP2_NO_SSIZE_T
#include <nghttp2/nghttp2.h>

#include "net/http/protocol.hpp"

namespace skeg::detail {
namespace {

/// Each stream has a limit of its own, so the connection needs none. With one, a slow reader would hold up the rest.
constexpr std::int32_t connection_window = 1 << 30;
/// A whole reply is taken as fast as it comes, so a large one need not wait a round trip for each megabyte.
constexpr std::int32_t large_reply_window = 16 << 20;
/// While the socket is this far behind, frames stay with nghttp2, where they can be cancelled and take turns.
constexpr std::size_t most_unsent = std::size_t{256} << 10U;
constexpr std::size_t most_streams = 1000;

std::string_view chars_at(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

nghttp2_nv header_field(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

NetFailure http2_failure(std::string_view what, std::string_view detail) {
  return {NetFailure::Kind::broken, std::string{what}.append(": ").append(detail)};
}

class Http2 final : public Protocol {
 public:
  Http2(Link& link, Owner& owner, const Route& route) : link_(link), owner_(owner), authority_(route.host_header()) {
    const std::array<nghttp2_settings_entry, 3> settings{{
        {NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, Transfer::stream_buffer_bytes},
        {NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, Transfer::max_head_bytes},
    }};
    check(nghttp2_submit_settings(session(), NGHTTP2_FLAG_NONE, settings.data(), settings.size()));
    check(nghttp2_session_set_local_window_size(session(), NGHTTP2_FLAG_NONE, 0, connection_window));
    flush();
  }

  bool is_ready() const override { return ready_; }

  std::size_t capacity() const override {
    if (nghttp2_session_check_request_allowed(session()) == 0) return 0;
    const std::size_t allowed = nghttp2_session_get_remote_settings(session(), NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
    return std::clamp<std::size_t>(allowed, 1, most_streams);
  }

  void start(Transfer& transfer) override {
    const OutgoingRequest& request = transfer.request;
    const std::string length = std::to_string(request.body.size());
    fields_ = {header_field(":method", request.method), header_field(":scheme", "https"),
               header_field(":authority", authority_), header_field(":path", request.target)};
    for (const auto& [name, value] : request.headers) fields_.push_back(header_field(name, value));
    if (request.needs_content_length()) fields_.push_back(header_field("content-length", length));

    const nghttp2_data_provider2 body{.source = {}, .read_callback = &call<&Http2::read_request_body, nghttp2_ssize>};
    const std::int32_t id = nghttp2_submit_request2(session(), nullptr, fields_.data(), fields_.size(),
                                                    request.body.empty() ? nullptr : &body, nullptr);
    if (id > 0) streams_.emplace(id, Stream{.transfer = transfer, .unsent = request.body});
    check(id);
    flush();
  }

  void cancel(Transfer& transfer) override {
    reset(find(transfer));
    flush();
  }

  void resume(Transfer& transfer) override {
    auto& [id, stream] = *find(transfer);
    check(nghttp2_session_consume_stream(session(), id, std::exchange(stream.untaken, 0)));
    flush();
  }

  void ping() override {
    check(nghttp2_submit_ping(session(), NGHTTP2_FLAG_NONE, nullptr));
    flush();
  }

  void receive(std::string_view bytes) override {
    if (check(nghttp2_session_mem_recv2(session(), reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size())))
      flush();
  }

  void drained() override { flush(); }

 private:
  struct Stream {
    Transfer& transfer;
    std::string_view unsent{};  // Of the request's body.
    ReplyHead arriving{};
    std::size_t header_bytes = 0;
    std::size_t untaken = 0;  // Of a streamed reply. The server may send as much more once it has been taken.
  };
  using Streams = std::map<std::int32_t, Stream>;
  using Session = std::unique_ptr<nghttp2_session, decltype(&nghttp2_session_del)>;

  /// Leads a callback, whose last argument is this object, to a member. No exception may pass through nghttp2.
  template <auto member, class Result = int, class... Arguments>
  static Result call(nghttp2_session* /*session*/, Arguments... arguments) noexcept try {
    auto* self = static_cast<Http2*>(std::get<sizeof...(Arguments) - 1>(std::tie(arguments...)));
    return (self->*member)(arguments...);
  } catch (const std::bad_alloc&) {
    return NGHTTP2_ERR_CALLBACK_FAILURE;
  }

  Session make_session() {
    nghttp2_session_callbacks* callbacks = nullptr;
    nghttp2_option* options = nullptr;
    nghttp2_session* made = nullptr;
    if (nghttp2_session_callbacks_new(&callbacks) == 0 && nghttp2_option_new(&options) == 0) {
      nghttp2_session_callbacks_set_before_frame_send_callback(callbacks, &call<&Http2::before_frame_sent>);
      nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, &call<&Http2::on_frame_sent>);
      nghttp2_session_callbacks_set_on_header_callback(callbacks, &call<&Http2::on_header>);
      nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, &call<&Http2::on_data>);
      nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, &call<&Http2::on_frame>);
      nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, &call<&Http2::on_stream_closed>);
      nghttp2_session_callbacks_set_on_frame_not_send_callback(callbacks, &call<&Http2::on_frame_not_sent>);
      nghttp2_option_set_no_auto_window_update(options, 1);
      nghttp2_option_set_max_send_header_block_length(options, std::size_t{1} << 20U);  // What a Go server takes.
      nghttp2_session_client_new2(&made, callbacks, this, options);
    }
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);
    if (made == nullptr) throw std::bad_alloc{};
    return {made, nghttp2_session_del};
  }

  nghttp2_session* session() const { return session_.get(); }

  bool check(nghttp2_ssize result) {
    if (result < 0) owner_.on_broken(http2_failure("HTTP/2", nghttp2_strerror(static_cast<int>(result))));
    return result >= 0;
  }

  // The frames go in one write, and so in one TLS record.
  void flush() {
    for (bool more = true; more && link_.unsent() < most_unsent;) {
      std::string frames;
      while (more && frames.size() < most_unsent) {
        const std::uint8_t* data = nullptr;
        const nghttp2_ssize size = nghttp2_session_mem_send2(session(), &data);
        more = check(size) && size > 0;
        if (more) frames += chars_at(data, static_cast<std::size_t>(size));
      }
      link_.write(frames);
    }
  }

  Streams::iterator find(const Transfer& transfer) {
    return std::ranges::find(streams_, &transfer, [](const auto& entry) { return &entry.second.transfer; });
  }

  void reset(Streams::iterator stream) {
    check(nghttp2_submit_rst_stream(session(), NGHTTP2_FLAG_NONE, stream->first, NGHTTP2_CANCEL));
    streams_.erase(stream);
  }

  void give_up(Streams::iterator stream, const NetFailure& cause) {
    Transfer& transfer = stream->second.transfer;
    reset(stream);
    owner_.on_finished(transfer, cause);
  }

  nghttp2_ssize read_request_body(std::int32_t id, std::uint8_t* buffer, std::size_t room, std::uint32_t* flags,
                                  nghttp2_data_source* /*source*/, void* /*self*/) {
    const auto stream = streams_.find(id);
    if (stream == streams_.end()) return NGHTTP2_ERR_DEFERRED;  // Its reset is on the way.
    std::string_view& unsent = stream->second.unsent;
    const std::size_t size = unsent.copy(reinterpret_cast<char*>(buffer), room);
    unsent.remove_prefix(size);
    if (unsent.empty()) *flags |= NGHTTP2_DATA_FLAG_EOF;
    return static_cast<nghttp2_ssize>(size);
  }

  int on_frame_sent(const nghttp2_frame* frame, void* /*self*/) {
    if (frame->hd.type == NGHTTP2_GOAWAY) {
      // It is nghttp2's answer to a frame that breaks the rules, with its own words for that.
      const std::string_view reason = chars_at(frame->goaway.opaque_data, frame->goaway.opaque_data_len);
      owner_.on_broken(http2_failure("malformed HTTP/2",
                                     reason.empty() ? nghttp2_http2_strerror(frame->goaway.error_code) : reason));
    }
    return 0;
  }

  int on_frame_not_sent(const nghttp2_frame* frame, int error, void* /*self*/) {
    const auto stream = streams_.find(frame->hd.stream_id);
    if (frame->hd.type != NGHTTP2_HEADERS || stream == streams_.end()) return 0;
    Transfer& transfer = streams_.extract(stream).mapped().transfer;
    if (error == NGHTTP2_ERR_FRAME_SIZE_ERROR) {
      owner_.on_finished(transfer, NetFailure{NetFailure::Kind::long_head, "the request's headers are too large"});
    } else {
      owner_.on_refused(transfer);
    }
    return 0;
  }

  // A request that is larger than a frame counts as sent from its first.
  int before_frame_sent(const nghttp2_frame* frame, void* /*self*/) {
    const auto stream = streams_.find(frame->hd.stream_id);
    if (frame->hd.type == NGHTTP2_HEADERS && stream != streams_.end()) stream->second.transfer.sent = true;
    return 0;
  }

  int on_header(const nghttp2_frame* frame, const std::uint8_t* name_data, std::size_t name_size,
                const std::uint8_t* value_data, std::size_t value_size, std::uint8_t /*flags*/, void* /*self*/) {
    const auto found = streams_.find(frame->hd.stream_id);
    if (found == streams_.end()) return 0;
    Stream& stream = found->second;
    constexpr std::size_t cost_of_a_field = 32;  // As RFC 9113 counts.
    stream.header_bytes += name_size + value_size + cost_of_a_field;
    const std::string_view name = chars_at(name_data, name_size), value = chars_at(value_data, value_size);
    if (stream.header_bytes > Transfer::max_head_bytes) {
      give_up(found, {NetFailure::Kind::long_head, "the headers are too large"});
    } else if (name == ":status") {
      stream.arriving = {.http2 = true};
      stream.arriving.headers.reserve(8);
      std::from_chars(value.data(), value.data() + value.size(), stream.arriving.status);
    } else {
      stream.arriving.headers.emplace_back(name, value);
    }
    return 0;
  }

  int on_data(std::uint8_t /*flags*/, std::int32_t id, const std::uint8_t* data, std::size_t size, void* /*self*/) {
    check(nghttp2_session_consume_connection(session(), size));
    const auto found = streams_.find(id);
    if (found == streams_.end()) return 0;
    Transfer& transfer = found->second.transfer;
    try {
      transfer.append(chars_at(data, size));
    } catch (const NetFailure& failure) {
      give_up(found, failure);
      return 0;
    }
    if (transfer.is_streaming()) {
      found->second.untaken += size;
      return 0;
    }
    check(nghttp2_session_consume_stream(session(), id, size));
    if (transfer.body.size() > Transfer::stream_buffer_bytes / 4) {
      check(nghttp2_session_set_local_window_size(session(), NGHTTP2_FLAG_NONE, id, large_reply_window));
    }
    return 0;
  }

  int on_frame(const nghttp2_frame* frame, void* /*self*/) {
    const std::uint8_t type = frame->hd.type;
    ready_ = ready_ || type == NGHTTP2_SETTINGS;
    const auto found = streams_.find(frame->hd.stream_id);
    if (found == streams_.end() || (type != NGHTTP2_HEADERS && type != NGHTTP2_DATA)) return 0;
    Stream& stream = found->second;
    Transfer& transfer = stream.transfer;
    if (transfer.head.status == 0 && stream.arriving.status >= 200) transfer.accept(std::exchange(stream.arriving, {}));
    if ((frame->hd.flags & NGHTTP2_FLAG_END_STREAM) == 0) return 0;
    // A server may answer before it has read the request.
    stream.unsent.empty() ? void(streams_.erase(found)) : reset(found);
    owner_.on_finished(transfer, std::nullopt);
    return 0;
  }

  int on_stream_closed(std::int32_t id, std::uint32_t code, void* /*self*/) {
    const auto closed = streams_.extract(id);
    if (closed.empty()) return 0;
    Transfer& transfer = closed.mapped().transfer;
    // nghttp2 says the same of the streams that a GOAWAY has left out.
    if (code == NGHTTP2_REFUSED_STREAM && transfer.head.status == 0) {
      owner_.on_refused(transfer);
    } else {
      owner_.on_finished(transfer, http2_failure("the HTTP/2 stream was reset", nghttp2_http2_strerror(code)));
    }
    return 0;
  }

  Link& link_;
  Owner& owner_;
  const std::string authority_;
  Streams streams_;
  std::vector<nghttp2_nv> fields_;
  bool ready_ = false;
  const Session session_ = make_session();
};

}  // namespace

std::unique_ptr<Protocol> speak_http2(Link& link, Protocol::Owner& owner, const Route& route) {
  return std::make_unique<Http2>(link, owner, route);
}

}  // namespace skeg::detail
