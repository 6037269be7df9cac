#include "client/transport/exchange.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <new>
#include <utility>

#include "client/requests/session.hpp"
#include "client/requests/wire_request.hpp"
#include "model/protobuf/envelope.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

/// Retry-After is a number of seconds or a date.
std::optional<std::chrono::seconds> parse_retry_after(std::string_view value) {
  constexpr std::int64_t longest = std::int64_t{24} * 3600;
  std::int64_t seconds{};
  const auto read = std::from_chars(value.data(), value.data() + value.size(), seconds);
  if (read.ec != std::errc{} || read.ptr != value.data() + value.size()) {
    const std::time_t date = curl_getdate(std::string{value}.c_str(), nullptr);
    if (date < 0) return std::nullopt;
    seconds = date - std::time(nullptr);
  }
  return std::chrono::seconds{std::clamp<std::int64_t>(seconds, 0, longest)};
}

Exchange& exchange_at(void* self) { return *static_cast<Exchange*>(self); }

}  // namespace

std::optional<std::string> parse_warning(std::string_view value) {
  const std::size_t quote = value.find('"');
  if (!value.starts_with("299 ") || quote == std::string_view::npos) return std::nullopt;
  std::string text;
  for (std::size_t i = quote + 1; i < value.size(); ++i) {
    if (value[i] == '"') return text;
    if (value[i] == '\\') ++i;
    text += value.substr(i, 1);
  }
  return std::nullopt;
}

Exchange::Exchange(const Client& client, const Call& call, Instant deadline)
    : request_body_(call.body),
      stream_(call.stream),
      watch_(call.verb == Verb::watch),
      repeatable_(is_repeatable(call)),
      max_bytes_(View::of(client).session->options().max_reply_bytes),
      handle_(client, call, deadline) {
  CURL* curl = handle_.get();
  handle_.add_header("Accept", accept_of(call));
  if (!View::of(client).session->config().disable_compression) curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
  if (call.is_write()) {
    handle_.add_header("Content-Type", content_type_of(call));
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method_of(call.verb));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_body_.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request_body_.data());
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, 16384L);
  }
  // Without this, calls that start together each open a connection of their own.
  curl_easy_setopt(curl, CURLOPT_PIPEWAIT, View::of(client).session->transport().multiplexed() ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);

  curl_easy_setopt(curl, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(
      curl, CURLOPT_PREREQFUNCTION,
      +[](void* self, char*, char*, int, int) noexcept { return exchange_at(self).about_to_send(); });
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(
      curl, CURLOPT_HEADERFUNCTION, +[](char* data, std::size_t, std::size_t size, void* self) noexcept {
        exchange_at(self).receive_header({data, size});
        return size;
      });
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(
      curl, CURLOPT_WRITEFUNCTION, +[](char* data, std::size_t, std::size_t size, void* self) noexcept {
        return exchange_at(self).receive({data, size});
      });
  if (!repeatable_) {
    curl_easy_setopt(curl, CURLOPT_DEBUGDATA, this);
    curl_easy_setopt(
        curl, CURLOPT_DEBUGFUNCTION, +[](CURL*, curl_infotype type, char* data, std::size_t size, void* self) noexcept {
          if (type == CURLINFO_TEXT) exchange_at(self).note({data, size});
          return 0;
        });
    curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);
  }
}

void Exchange::turn_into_ping(CURL* copy, const std::string& url) {
  const auto discard = +[](char*, std::size_t, std::size_t size, void*) noexcept { return size; };
  curl_easy_setopt(copy, CURLOPT_URL, url.c_str());
  curl_easy_setopt(copy, CURLOPT_CUSTOMREQUEST, "GET");
  curl_easy_setopt(copy, CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(copy, CURLOPT_VERBOSE, 0L);
  curl_easy_setopt(copy, CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
  curl_easy_setopt(copy, CURLOPT_PREREQFUNCTION, static_cast<curl_prereq_callback>(nullptr));
  curl_easy_setopt(copy, CURLOPT_HEADERFUNCTION, discard);
  curl_easy_setopt(copy, CURLOPT_WRITEFUNCTION, discard);
}

template <class Ready>
void Exchange::wait(std::unique_lock<std::mutex>& lock, Instant until, const std::stop_token& stop, Ready ready) {
  // The callback takes the lock, so it is registered and removed without it.
  const std::stop_callback wake{stop, [this] {
                                  const std::lock_guard held{mutex_};
                                  changed_.notify_all();
                                }};
  lock.lock();
  // Some standard libraries convert the time to the wall clock, where a very distant one overflows.
  while (!ready() && !stop.stop_requested() && now() < until) {
    changed_.wait_until(lock, std::min(until, now() + std::chrono::hours{1}));
  }
  lock.unlock();
}

bool Exchange::wait_for_reply(Instant until, const std::stop_token& stop) {
  const auto ready = [this] { return progress_.result || accepted_stream(); };
  std::unique_lock lock{mutex_, std::defer_lock};
  wait(lock, until, stop, ready);
  lock.lock();
  return ready();
}

Exchange::Taken Exchange::take(std::string& buffer, Instant until, const std::stop_token& stop) {
  std::unique_lock lock{mutex_, std::defer_lock};
  wait(lock, until, stop, [this] { return progress_.result || !body_.empty(); });
  lock.lock();
  const Taken taken{.bytes = body_.size(), .result = progress_.result, .resume = std::exchange(paused_, false)};
  if (buffer.empty()) {
    buffer.swap(body_);
  } else {
    buffer += body_;
  }
  // An idle watch should not keep what its busiest moment needed.
  if (constexpr std::size_t kept = 65536; body_.capacity() > kept) {
    std::string{}.swap(body_);
  } else {
    body_.clear();
  }
  return taken;
}

bool Exchange::has_head() {
  const std::lock_guard lock{mutex_};
  return progress_.head.code != 0;
}

Exchange::Progress Exchange::progress(bool give_up) {
  const std::lock_guard lock{mutex_};
  given_up_ = given_up_ || give_up;
  return progress_;
}

void Exchange::finish(CURLcode result) {
  // A handle shares counted data with the connection that it used, so only the I/O thread may free it.
  handle_.free();
  {
    const std::lock_guard lock{mutex_};
    progress_.result = result;
  }
  changed_.notify_all();
}

int Exchange::about_to_send() {
  const std::lock_guard lock{mutex_};
  // libcurl sends any request again if a reused connection dies before the first byte of the reply.
  if (given_up_ || (progress_.sent && !repeatable_)) return CURL_PREREQFUNC_ABORT;
  progress_.sent = true;
  sent_at_ = now();
  return CURL_PREREQFUNC_OK;
}

// A stream that the server refused, as it does with those that cross a GOAWAY, was not processed. libcurl says so only
// in its log. Should the words change, such a write is reported as one that may have landed, which is still true.
void Exchange::note(std::string_view text) {
  const bool refused =
      text.starts_with("REFUSED_STREAM") ||
      (text.starts_with("HTTP/2 stream ") && text.find(" refused by server") != std::string_view::npos);
  if (!refused) return;
  const std::lock_guard lock{mutex_};
  if (!given_up_) progress_.sent = false;
}

void Exchange::receive_header(std::string_view line) {
  line = trimmed(line);
  if (line.empty()) {
    if (arriving_.code < 200) return;
    const std::lock_guard lock{mutex_};
    progress_.head = std::exchange(arriving_, {});
    if (stream_) changed_.notify_all();
  } else if (line.starts_with("HTTP/")) {
    arriving_ = {.http2 = line.starts_with("HTTP/2")};
    const std::string_view code = line.substr(line.find(' ') + 1);
    std::from_chars(code.data(), code.data() + code.size(), arriving_.code);
  } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    const std::string name = lower_case(line.substr(0, colon));
    const std::string_view value = trimmed(line.substr(colon + 1));
    if (name == "content-type") {
      arriving_.protobuf = value.starts_with(protobuf::media_type);
    } else if (name == "retry-after") {
      arriving_.retry_after = parse_retry_after(value);
    } else if (name == "warning") {
      if (auto text = parse_warning(value)) arriving_.warnings.push_back(std::move(*text));
    }
  }
}

std::size_t Exchange::receive(std::string_view bytes) {
  std::unique_lock lock{mutex_};
  if (given_up_) return bytes.size();
  const bool streaming = accepted_stream();
  if (streaming && body_.size() >= stream_buffer_bytes) {
    paused_ = true;
    return CURL_WRITEFUNC_PAUSE;
  }
  try {
    progress_.too_large = !streaming && body_.size() + bytes.size() > max_bytes_;
    if (!progress_.too_large) body_ += bytes;
  } catch (const std::bad_alloc&) {
    progress_.too_large = true;
  }
  if (progress_.too_large) return CURL_WRITEFUNC_ERROR;
  lock.unlock();
  if (streaming) changed_.notify_all();
  return bytes.size();
}

}  // namespace skeg::detail
