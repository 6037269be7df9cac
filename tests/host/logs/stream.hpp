#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <skeg/testing/process.hpp>

#include "support/system/descriptor.hpp"
#include "support/system/scratch_folder.hpp"

namespace skeg::test {

/// A `foreign_pipe` is one that the program may write to but not open.
enum class StreamKind { pipe, named_pipe, foreign_pipe, socket, terminal };

/// The standard error of one program, which is read only when the test says so.
class Stream {
 public:
  explicit Stream(StreamKind kind);

  /// Starts the talker with this as its standard error. `redirections` are further ones, in bash's notation.
  testing::Process launch(const std::vector<std::string>& arguments, const std::string& redirections = "") const;

  /// Takes up to `most` bytes of what is there. False if there was nothing.
  bool read(std::size_t most = 65536);

  /// False if `wanted` does not come.
  [[nodiscard]] bool read_until(std::string_view wanted);

  /// The reader goes.
  void close() { reader_ = {}; }

  const std::string& text() const { return text_; }

 private:
  StreamKind kind_;
  detail::ScratchFolder folder_;
  std::string path_;
  detail::Descriptor listener_;
  detail::Descriptor reader_;
  detail::Descriptor writer_;
  std::string text_;
};

}  // namespace skeg::test
