#include "host/fingerprint_key.hpp"

#include <array>

#include <openssl/rand.h>

#include <skeg/client/log.hpp>
#include <skeg/model/json_fields.hpp>

#include "client/requests/secret_text.hpp"
#include "support/sleep.hpp"
#include "support/text/base64.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t key_size = 32;

std::string random_key() {
  std::array<unsigned char, key_size> bytes{};
  if (RAND_priv_bytes(bytes.data(), key_size) != 1) throw Error("OpenSSL has no random bytes");
  return {bytes.begin(), bytes.end()};
}

std::string key_in(const Object& secret) {
  std::string key = base64_decode(text_at(secret.fields, "data.key")).value_or("");
  if (key.size() >= key_size) return key;
  throw Error(format("the Secret {}/{} needs a key of {} bytes or more under \"key\": restore it, or delete it",
                     secret.metadata.namespace_, secret.metadata.name, key_size));
}

}  // namespace

FingerprintKey::FingerprintKey(const Client& client, const std::string& operator_name, Duration refresh_period)
    : secrets_(client.with_timeout(std::chrono::seconds{10}).of(secret_resource)),
      name_(fingerprint_secret_name(operator_name)),
      refresh_period_(refresh_period) {}

std::string FingerprintKey::get(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::string known = key_;
  if (!known.empty() && now() < read_at_ + refresh_period_.value()) return known;
  read_at_ = now();  // Other passes go on with the known key meanwhile.
  lock.unlock();
  try {
    known = read_or_store(secrets_.with_stop_token(stop), known);
  } catch (const Error& error) {
    if (known.empty()) throw;
    Log().warning("fingerprints keep their last key: {}", error.what());
  }
  lock.lock();
  return key_ = known;
}

std::string FingerprintKey::read_or_store(const Client& secrets, const std::string& known) const {
  if (const std::optional<Object> stored = secrets.get(name_)) return key_in(*stored);
  // Unlike a POST, an apply can be allowed for one name. No Secret has version 1, so it creates or conflicts.
  const Json body{{"metadata", {{"resourceVersion", "1"}}},
                  {"type", "skeg.dev/fingerprint-key"},
                  {"data", {{"key", base64_encode(known.empty() ? random_key() : known)}}}};
  try {
    const Object stored = secrets.patch(name_, Patch::apply(body), {.force = true});
    Log().info("stored {} key for fingerprints in the Secret {}", known.empty() ? "a new" : "the last", name_);
    return key_in(stored);
  } catch (const ApiError& error) {
    const std::optional<Object> winner = error.code() == 409 ? secrets.get(name_) : std::nullopt;
    if (!winner) throw;
    return key_in(*winner);
  }
}

}  // namespace skeg::detail
