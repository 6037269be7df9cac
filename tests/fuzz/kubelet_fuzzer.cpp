#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "testing/kubelet/spdy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string buffer{reinterpret_cast<const char*>(data), size};
  while (const auto frame = skeg::detail::take_spdy_frame(buffer)) {
    if (frame->bytes.size() + buffer.size() >= size) std::abort();
  }
  return 0;
}
