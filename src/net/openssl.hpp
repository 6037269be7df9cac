#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include <openssl/err.h>
#include <openssl/pem.h>

namespace skeg::detail::openssl {

template <auto free>
struct Free {
  void operator()(auto* pointer) const { free(pointer); }
};

using Buffer = std::unique_ptr<BIO, Free<BIO_free>>;
using Certificate = std::unique_ptr<X509, Free<X509_free>>;
using PrivateKey = std::unique_ptr<EVP_PKEY, Free<EVP_PKEY_free>>;

inline Buffer owned(BIO* buffer) {
  if (buffer == nullptr) throw std::bad_alloc{};
  return Buffer(buffer);
}

inline Buffer empty_buffer() { return owned(BIO_new(BIO_s_mem())); }

inline Buffer buffer_over(const std::string& text) {
  return owned(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

inline std::string text_of(const Buffer& buffer) {
  char* data = nullptr;
  const long size = BIO_get_mem_data(buffer.get(), &data);
  return size > 0 ? std::string(data, static_cast<std::size_t>(size)) : std::string();
}

/// Without this callback OpenSSL would ask the terminal for the password of an encrypted key.
inline int no_password(char*, int, int, void*) { return -1; }

/// Null at the end, and for a malformed block.
inline Certificate next_certificate(const Buffer& buffer) {
  return Certificate(PEM_read_bio_X509(buffer.get(), nullptr, no_password, nullptr));
}

/// Every certificate in PEM text, up to the first that is malformed.
inline std::vector<Certificate> read_certificates(const std::string& text) {
  std::vector<Certificate> certificates;
  const auto buffer = buffer_over(text);
  while (Certificate next = next_certificate(buffer)) certificates.push_back(std::move(next));
  ERR_clear_error();
  return certificates;
}

/// Null if the text holds no usable key.
inline PrivateKey read_key(const std::string& text) {
  PrivateKey key(PEM_read_bio_PrivateKey(buffer_over(text).get(), nullptr, no_password, nullptr));
  ERR_clear_error();
  return key;
}

/// Why the last call on this thread failed.
inline std::string last_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "unknown OpenSSL error";
}

}  // namespace skeg::detail::openssl
