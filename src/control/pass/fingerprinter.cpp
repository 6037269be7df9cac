#include "control/pass/fingerprinter.hpp"

#include <array>

#include <openssl/evp.h>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>

#include "support/text/text.hpp"

namespace skeg::detail {

std::string Fingerprinter::of(const Resource& resource, const Key& owner, std::string_view text,
                              const std::stop_token& stop) const {
  const std::string secret = key(stop);
  const std::string message = format("{}/{}/{}\n{}", resource.full_name(),
                                     owner.namespace_ == nameless_namespace ? "" : owner.namespace_, owner.name, text);
  std::array<unsigned char, 32> mac{};
  if (EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, secret.data(), secret.size(),
                reinterpret_cast<const unsigned char*>(message.data()), message.size(), mac.data(), mac.size(),
                nullptr) == nullptr) {
    throw Error("OpenSSL cannot compute HMAC-SHA-256");
  }
  return to_hex({reinterpret_cast<const char*>(mac.data()), mac.size() / 2});
}

}  // namespace skeg::detail
