#include "support/system/line_writer.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/system/nonblocking_write.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t full_queue_bytes = std::size_t{1} << 20;
// A reader must take this much before a caller's deadline, so one that only trickles cannot set the pace of the work.
constexpr std::size_t least_progress_bytes = std::size_t{32} << 10;
constexpr int retry_milliseconds = 50;

std::uint64_t lines_in(std::string_view text) { return static_cast<std::uint64_t>(std::ranges::count(text, '\n')); }

bool write_however_long(int descriptor, std::string_view text) {
  while (!text.empty()) {
    // A socket wakes a waiting writer only when much of its buffer is free, so a slow reader would seem stuck.
    ssize_t size = ::send(descriptor, text.data(), text.size(), MSG_DONTWAIT);
    if (size < 0 && errno == ENOTSOCK) size = ::write(descriptor, text.data(), text.size());
    if (size >= 0) {
      text.remove_prefix(static_cast<std::size_t>(size));
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      ::poll(&writable, 1, retry_milliseconds);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

LineWriter::LineWriter(int descriptor, std::function<std::string(std::uint64_t)> describe_loss)
    : descriptor_(descriptor), describe_loss_(std::move(describe_loss)) {}

void LineWriter::write(std::string text, Instant deadline) {
  const std::uint64_t lines = lines_in(text);
  std::unique_lock lock(mutex_);
  if (!wait_for_room(lock, deadline) || !report_loss() || !submit(std::move(text))) drop(lines);
  start_draining();
}

void LineWriter::flush(Duration patience) {
  std::unique_lock lock(mutex_);
  report_loss();
  start_draining();
  for (const std::uint64_t end = drained_bytes_ + queued_bytes_; is_draining_ && drained_bytes_ < end;) {
    const std::uint64_t goal = std::min(end, drained_bytes_ + least_progress_bytes);
    if (!progressed_.wait_for(lock, patience.value(), [&] { return drained_bytes_ >= goal; })) return;
  }
}

bool LineWriter::wait_for_room(std::unique_lock<std::mutex>& lock, Instant deadline) {
  if (is_full_ && !is_reader_stuck_) {
    // Others may fill the queue again before this thread wakes, which is not the reader's fault.
    const auto has_opened = [&, before = openings_] { return openings_ != before; };
    if (!progressed_.wait_until(lock, deadline, has_opened)) is_reader_stuck_ = true;
  }
  return !is_reader_stuck_;
}

bool LineWriter::report_loss() {
  if (unreported_ > 0 && !submit(describe_loss_(unreported_))) return false;
  unreported_ = 0;
  return true;
}

/// Writes or queues it. False if the write failed.
bool LineWriter::submit(std::string text) {
  if (queue_.empty()) {
    const std::optional<std::size_t> size = write_without_waiting(descriptor_, text);
    if (!size) return false;
    if (*size == text.size()) return true;
    text.erase(0, *size);
  }
  queued_bytes_ += text.size();
  queue_.push_back(std::move(text));
  is_full_ = is_full_ || queued_bytes_ >= full_queue_bytes;
  return true;
}

void LineWriter::drop(std::uint64_t lines) {
  dropped_ += lines;
  unreported_ += lines;
}

void LineWriter::start_draining() {
  if (is_draining_ || queue_.empty()) return;
  try {
    std::thread(&LineWriter::drain, this).detach();
    is_draining_ = true;
  } catch (const std::system_error&) {
    return;  // The next line tries again.
  }
}

void LineWriter::drain() {
  // A SIGPIPE stays pending on this thread, and ends with it.
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);

  std::unique_lock lock(mutex_);
  while (!queue_.empty()) {
    const std::string_view text = queue_.front();
    lock.unlock();
    const bool is_written = write_however_long(descriptor_, text);
    lock.lock();
    if (!is_written) drop(lines_in(text));
    queued_bytes_ -= text.size();
    drained_bytes_ += text.size();
    queue_.pop_front();
    if (is_full_ && queued_bytes_ + least_progress_bytes <= full_queue_bytes) {
      is_full_ = false;
      ++openings_;
    }
    if (queue_.empty() && is_written) report_loss();
    progressed_.notify_all();
  }
  is_reader_stuck_ = is_draining_ = false;
}

}  // namespace skeg::detail
