#pragma once

#include <cstddef>

namespace skeg::detail {

/// Tells when a cache has freed enough for `give_back_memory` to be worth its cost. No I/O.
class Shrinkage {
 public:
  /// True after a list that was large, or replaced a large one.
  bool listed(std::size_t objects);

  void added();

  /// True each time that the cache has lost a fifth of its objects, so never while they only come and go.
  bool removed();

 private:
  std::size_t held_ = 0;
  std::size_t lost_ = 0;
};

/// Returns the free pages of the heap to the system. By itself glibc returns only those at the end of a heap.
void give_back_memory();

/// Makes all threads use one heap, unless `MALLOC_ARENA_MAX` says otherwise. glibc would give each its own, and grow
/// those by a system call for each page. Call it before there are other threads.
void share_one_heap();

}  // namespace skeg::detail
