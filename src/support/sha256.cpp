#include <array>

#include <openssl/evp.h>

#include <skeg/control/sha256.hpp>
#include <skeg/model/error.hpp>

#include "support/text/text.hpp"

namespace skeg {
namespace {

void check_digest_step(bool succeeded) {
  if (!succeeded) throw Error("OpenSSL cannot compute SHA-256");
}

}  // namespace

struct Sha256::State {
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

Sha256::Sha256(std::string_view bytes) : state_(std::make_unique<State>()) {
  static const EVP_MD* const sha256 =
      EVP_MD_fetch(nullptr, "SHA256", nullptr);  // `EVP_sha256` looks it up on each use.
  check_digest_step(state_->context && EVP_DigestInit_ex(state_->context.get(), sha256, nullptr) == 1);
  add(bytes);
}

Sha256::~Sha256() = default;

void Sha256::add(std::string_view bytes) {
  check_digest_step(EVP_DigestUpdate(state_->context.get(), bytes.data(), bytes.size()) == 1);
}

std::string Sha256::hex() const {
  const State copy;  // A context that has been finished takes no more bytes.
  std::array<unsigned char, 32> bytes{};
  check_digest_step(copy.context && EVP_MD_CTX_copy_ex(copy.context.get(), state_->context.get()) == 1 &&
                    EVP_DigestFinal_ex(copy.context.get(), bytes.data(), nullptr) == 1);
  return detail::to_hex({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace skeg
