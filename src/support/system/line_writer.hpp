#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <string>

#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// Writes lines in order to a descriptor whose reader may be slow, stuck or gone. Safe to use from any thread.
///
/// The caller writes its own line if that needs no waiting. Otherwise the line joins a bounded queue, and a thread runs
/// until that is empty. The thread may be stuck for good, so a writer is never destroyed.
class LineWriter {
 public:
  /// `describe_loss` gives the line that stands in for so many dropped ones.
  LineWriter(int descriptor, std::function<std::string(std::uint64_t)> describe_loss);
  ~LineWriter() = delete;

  /// `text` brings its own line breaks. If the queue is still full at `deadline` the reader counts as stuck, and until
  /// it has caught up all text is dropped at once.
  void write(std::string text, Instant deadline);

  /// Waits until what is queued now is written, but gives up on a reader that takes too little within `patience`.
  void flush(Duration patience);

  std::uint64_t dropped_lines() const { return dropped_; }

 private:
  bool wait_for_room(std::unique_lock<std::mutex>& lock, Instant deadline);
  bool report_loss();
  bool submit(std::string text);
  void drop(std::uint64_t lines);
  void start_draining();
  void drain();

  const int descriptor_;
  const std::function<std::string(std::uint64_t)> describe_loss_;
  std::atomic<std::uint64_t> dropped_ = 0;

  std::mutex mutex_;
  std::condition_variable progressed_;
  std::list<std::string> queue_;  ///< Its first is being written.
  std::size_t queued_bytes_ = 0;
  std::uint64_t drained_bytes_ = 0;
  std::uint64_t unreported_ = 0;
  std::uint64_t openings_ = 0;  ///< How often a full queue has had room again.
  bool is_full_ = false;
  bool is_reader_stuck_ = false;
  bool is_draining_ = false;
};

}  // namespace skeg::detail
