#include "plans/api/digest.hpp"

#include <array>

#include <openssl/evp.h>

#include <skeg/model/error.hpp>

namespace skeg::plans {

std::string md5(std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  std::size_t size = 0;
  if (EVP_Q_digest(nullptr, "MD5", nullptr, bytes.data(), bytes.size(), digest.data(), &size) != 1) {
    throw Error("OpenSSL does not offer MD5");
  }
  return {digest.data(), digest.data() + size};
}

}  // namespace skeg::plans
