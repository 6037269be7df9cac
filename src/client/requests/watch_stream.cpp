#include "client/requests/watch_stream.hpp"

#include <algorithm>

#include <skeg/model/codec.hpp>
#include <skeg/model/detail/format.hpp>

#include "client/requests/refusal.hpp"
#include "client/requests/reply_stream.hpp"
#include "client/requests/session.hpp"
#include "model/json/split.hpp"
#include "model/protobuf/envelope.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

std::chrono::seconds whole_seconds(Duration time) {
  return std::max(std::chrono::ceil<std::chrono::seconds>(time.value()), std::chrono::seconds{1});
}

WatchEvent event_of(const Call& call, std::string_view type, Format format, std::string_view object) {
  const auto event = [&](WatchEvent::Type known) {
    return WatchEvent{.type = known, .format = format, .object = object};
  };
  if (type == "MODIFIED") return event(WatchEvent::Type::modified);
  if (type == "ADDED") return event(WatchEvent::Type::added);
  if (type == "DELETED") return event(WatchEvent::Type::deleted);
  if (type == "BOOKMARK") return event(WatchEvent::Type::bookmark);
  if (type != "ERROR") throw ParseError("an event has an unknown type");
  Status status;
  decode_bytes(type_of<Status>(), format, object, &status);
  throw refusal(call, std::move(status));
}

}  // namespace

Call call_for(const Query& query, Verb verb) {
  Call call{.resource = query.resource,
            .verb = verb,
            .key = {query.namespace_, ""},
            .protobuf = query.protobuf,
            .metadata_only = query.metadata_only};
  if (!query.label_selector.empty()) call.query.emplace_back("labelSelector", query.label_selector);
  if (!query.field_selector.empty()) call.query.emplace_back("fieldSelector", query.field_selector);
  return call;
}

Call page_call(const Query& query, int limit, const std::string& continue_token) {
  Call call = call_for(query, Verb::list);
  if (limit > 0) call.query.emplace_back("limit", std::to_string(limit));
  if (!continue_token.empty()) call.query.emplace_back("continue", continue_token);
  return call;
}

Page read_page(const Call& call, Reply reply) {
  Page page{.format = reply.format, .body = std::make_shared<const std::string>(std::move(reply.body))};
  try {
    if (page.format == Format::protobuf) {
      protobuf::List list = protobuf::split_list(*page.body);
      page.resource_version = list.resource_version;
      page.continue_token = list.continue_token;
      page.items = std::move(list.items);
    } else {
      JsonList list = split_json_list(*page.body);
      page.resource_version = std::move(list.metadata.resourceVersion);
      page.continue_token = std::move(list.metadata.continue_);
      page.items = std::move(list.items);
    }
  } catch (const ParseError& error) {
    throw ParseError(format("{}: the reply is not a list: {}", describe(call), error.what()));
  }
  if (std::ranges::count(call.query, Parameters::value_type{"continue", page.continue_token}) > 0) {
    throw ParseError(describe(call) + ": the server gave the same continue token again, so the list would never end");
  }
  return page;
}

Page list_page(const Client& client, const Query& query, int limit, const std::string& continue_token) {
  const Call call = page_call(query, limit, continue_token);
  return read_page(call, send(client, call));
}

Call version_call(const Query& query) {
  // Selectors could make the server scan everything to find one match. But a right may cover just one name.
  const bool named = query.field_selector.find("metadata.name=") != std::string::npos;
  const Query probe{.resource = query.resource,
                    .namespace_ = query.namespace_,
                    .field_selector = named ? query.field_selector : "",
                    .metadata_only = true};
  return page_call(probe, 1);
}

std::string current_version(const Client& client, const Query& query) {
  const Call call = version_call(query);
  return read_page(call, send(client, call)).resource_version;
}

Call watch_call(const Query& query, const WatchParams& params) {
  Call call = call_for(query, Verb::watch);
  call.query.emplace_back("allowWatchBookmarks", "true");
  call.query.emplace_back("timeoutSeconds", std::to_string(whole_seconds(params.timeout).count()));
  if (!params.resource_version.empty()) call.query.emplace_back("resourceVersion", params.resource_version);
  if (params.send_initial_events) {
    call.query.emplace_back("sendInitialEvents", "true");
    call.query.emplace_back("resourceVersionMatch", "NotOlderThan");
  }
  call.stream = true;
  return call;
}

WatchStream::WatchStream(const Client& client, const Query& query, const WatchParams& params)
    : WatchStream(client, watch_call(query, params), send(client, watch_call(query, params)), params.timeout) {}

WatchStream::WatchStream(const Client& client, Call call, Reply reply, Duration timeout)
    : call_(std::move(call)), format_(reply.format), stream_(std::move(reply.stream)) {
  const PingTimes times = View::of(client).session->ping_times();
  overdue_ = now() + whole_seconds(timeout) + times.timeout.value();
  longest_silence_ = stream_->pinged() ? Duration{std::chrono::years{1}} : Duration{times.total()};
}

std::optional<WatchEvent> WatchStream::take_event() {
  if (format_ == Format::protobuf) {
    std::string_view rest = std::string_view{buffer_}.substr(taken_);
    const std::optional<std::string_view> frame = protobuf::take_frame(rest);
    if (!frame) return std::nullopt;
    taken_ = buffer_.size() - rest.size();
    const protobuf::Event event = protobuf::read_event(*frame);
    return event_of(call_, event.type, format_, event.object.message);
  }
  while (true) {
    const std::size_t end = buffer_.find('\n', scanned_);
    if (std::min(end, buffer_.size()) - taken_ > protobuf::max_frame_bytes) {
      throw ParseError(format("an event is larger than {} bytes", protobuf::max_frame_bytes));
    }
    if (end == std::string::npos) {
      scanned_ = buffer_.size();
      return std::nullopt;
    }
    const std::string_view line = trimmed(std::string_view{buffer_}.substr(taken_, end - taken_));
    taken_ = scanned_ = end + 1;
    if (line.empty()) continue;
    const JsonWatchEvent event = split_json_watch_event(line);
    return event_of(call_, event.type, format_, event.object);
  }
}

std::optional<WatchEvent> WatchStream::take_last_event() {
  if (buffer_.empty() || (format_ == Format::json && trimmed(buffer_).empty())) return std::nullopt;
  if (format_ == Format::protobuf || !Json::accept(buffer_)) {
    throw TransportError(describe(call_) + ": the stream ends within an event");
  }
  buffer_ += '\n';
  return take_event();
}

// It reads once at most, so that a stream of blank lines cannot keep its reader.
std::optional<WatchEvent> WatchStream::advance(Instant until) try {
  if (!stream_) return std::nullopt;
  if (std::optional<WatchEvent> event = take_event()) return event;
  buffer_.erase(0, taken_);
  scanned_ -= std::min(scanned_, std::exchange(taken_, 0));
  if (buffer_.empty() && buffer_.capacity() > 65536) buffer_.shrink_to_fit();

  const ReplyStream::Read read = stream_->read(buffer_, until);
  has_more_ = read == ReplyStream::Read::data;
  if (read == ReplyStream::Read::timeout) return std::nullopt;
  heard_ = now();
  if (has_more_) return take_event();
  stream_.reset();
  return take_last_event();
} catch (const ParseError& error) {
  stream_.reset();
  throw ParseError(format("{}: the stream is malformed: {}", describe(call_), error.what()));
}

std::optional<WatchEvent> WatchStream::next(Instant until) {
  while (stream_) {
    if (std::optional<WatchEvent> event = advance(std::min(until, silent_too_long(now())))) return event;
    if (!has_more_ || now() >= until) stream_.reset();
  }
  return std::nullopt;
}

std::optional<WatchEvent> WatchStream::poll() {
  std::optional<WatchEvent> event = advance(Instant{});
  if (!has_more_ && now() >= due()) stream_.reset();
  return event;
}

}  // namespace skeg::detail
