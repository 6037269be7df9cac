#include "host/observe/debug/packed_report.hpp"

#include <cstdint>

#include "support/protobuf_wire.hpp"

namespace skeg::detail {
namespace {

struct ReportPacker {
  void number(std::int64_t value) { protobuf::append_varint(bytes, static_cast<std::uint64_t>(value)); }
  void duration(Duration value) { number(value.value().count()); }
  void text(std::string_view value) {
    number(std::ssize(value));
    bytes += value;
  }

  std::string bytes{};
};

struct ReportUnpacker {
  std::int64_t number() { return static_cast<std::int64_t>(protobuf::take_varint(bytes)); }
  std::size_t count() { return static_cast<std::size_t>(number()); }
  Duration duration() { return std::chrono::nanoseconds{number()}; }
  std::string_view text() {
    const std::size_t size = count();
    const std::string_view value = bytes.substr(0, size);
    bytes.remove_prefix(size);
    return value;
  }

  std::string_view bytes{};
};

}  // namespace

PackedReport::PackedReport(const PassReport& report) : started_(report.started) {
  ReportPacker out;
  out.bytes.reserve(512);
  for (const std::string* text : {&report.uid, &report.id, &report.cause, &report.reason, &report.message}) {
    out.text(*text);
  }
  out.number(report.generation);
  out.duration(report.queued_for);
  out.duration(report.took);
  out.number(report.cleanup ? 1 : 0);
  out.number(static_cast<std::int64_t>(report.result));
  out.number(report.timer ? 1 : 0);
  if (report.timer) out.duration(*report.timer);
  out.number(std::ssize(report.reads));
  for (const std::string& read : report.reads) out.text(read);
  out.number(std::ssize(report.writes));
  for (const PassReport::Write& write : report.writes) {
    out.text(write.what);
    out.number(write.code);
  }
  bytes_ = out.bytes;  // A copy, so that the spare room is not kept.
}

PassReport PackedReport::unpack() const {
  ReportUnpacker in{bytes_};
  PassReport report{.started = started_};
  for (std::string* text : {&report.uid, &report.id, &report.cause, &report.reason, &report.message}) *text = in.text();
  report.generation = in.number();
  report.queued_for = in.duration();
  report.took = in.duration();
  report.cleanup = in.number() != 0;
  report.result = static_cast<PassReport::Result>(in.number());
  if (in.number() != 0) report.timer = in.duration();
  report.reads.resize(in.count());
  for (std::string& read : report.reads) read = in.text();
  report.writes.resize(in.count());
  for (PassReport::Write& write : report.writes) {
    write.what = in.text();
    write.code = static_cast<int>(in.number());
  }
  return report;
}

std::string_view PackedReport::uid() const { return ReportUnpacker{bytes_}.text(); }

}  // namespace skeg::detail
