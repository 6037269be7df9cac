// Manages something outside the cluster, with a generated password. A folder stands in for the storage service.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>

#include <skeg/control/sha256.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>

namespace fs = std::filesystem;
using skeg::k8s::core::v1::Secret;

struct BucketSpec {
  int quotaGiB = 1;
};

struct BucketStatus {
  std::int64_t observedGeneration{};
  skeg::Conditions conditions{};
  std::string id{};

  // The id becomes part of a path, and anyone with rights on the status can write it.
  static void describe(skeg::Schema<BucketStatus>& schema) { schema.field(&BucketStatus::id).pattern("^[a-z0-9]+$"); }
};

struct Bucket {
  static constexpr skeg::Kind skeg_kind{.group = "skeg.example", .version = "v1", .kind = "Bucket"};
  skeg::ObjectMeta metadata{};
  BucketSpec spec{};
  BucketStatus status{};
};

std::string random_text(std::size_t size) {
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::random_device device;
  std::uniform_int_distribution<std::size_t> pick(0, alphabet.size() - 1);
  std::string text(size, ' ');
  for (char& c : text) c = alphabet[pick(device)];
  return text;
}

// Its calls may be repeated, as any call to an outside service must be after a crash.
class Storage {
 public:
  fs::path root = fs::temp_directory_path() / "buckets";

  void ensure(const std::string& id, const std::string& password, int quota) const {
    fs::create_directories(root / id);
    fs::permissions(root / id, fs::perms::owner_all);
    std::ofstream settings;
    settings.exceptions(std::ios::failbit | std::ios::badbit);
    settings.open(root / id / "settings");
    settings << "password=" << password << "\nquota=" << quota << '\n';
    settings.close();
  }

  /// Tags the storage for this owner, unless it has a tag or another password. True if the tag is then this owner's.
  bool claim(const std::string& id, const std::string& owner, const std::string& password) const {
    fs::create_directories(root / id);
    // A link is made in one step, so only one of two claims can succeed.
    const fs::path tag = root / id / "owner";
    if (!fs::is_symlink(tag) && accepts(id, password)) fs::create_symlink(owner, tag);
    return fs::is_symlink(tag) && fs::read_symlink(tag) == owner;
  }

  void destroy(const std::string& id) const { fs::remove_all(root / id); }

 private:
  bool accepts(const std::string& id, const std::string& password) const {
    if (!fs::exists(root / id / "settings")) return true;
    std::ifstream settings(root / id / "settings");
    const std::string text(std::istreambuf_iterator<char>(settings), {});
    return !password.empty() && text.starts_with("password=" + password + "\nquota=");
  }
};

constexpr std::size_t id_size = 32;

std::string full_name(const Bucket& bucket) { return bucket.metadata.namespace_ + "/" + bucket.metadata.name; }

// It comes from the name, so that a Bucket that is restored without its status finds its storage again.
std::string id_for(const Bucket& bucket) { return skeg::Sha256(full_name(bucket)).hex().substr(0, id_size); }

std::string secret_name(const Bucket& bucket) { return bucket.metadata.name + "-password"; }

// Whoever may write the status could put another Bucket's id there. The first release chose shorter ids at random, and
// such storage belongs to the Bucket that has its password.
bool claim_storage(const Bucket& bucket, const Storage& storage, const std::string& password) {
  if (bucket.status.id.size() == id_size) return bucket.status.id == id_for(bucket);
  return storage.claim(bucket.status.id, full_name(bucket), password);
}

skeg::Operator make_operator(const Storage& storage) {
  const auto reconcile = [storage](const Bucket& bucket, skeg::Pass<Bucket>& pass) {
    // The id is stored before it is used, so that a crash cannot leave a bucket behind that the cleanup misses.
    if (bucket.status.id.empty()) {
      pass.status().id = id_for(bucket);
      return skeg::again();
    }
    Secret secret = pass.create_once<Secret>(secret_name(bucket),
                                             [] { return Secret{.stringData = {{"password", random_text(32)}}}; });
    const std::string password = secret.data["password"].str();
    if (!claim_storage(bucket, storage, password))
      return skeg::failed("ForeignStorage", "status.id is another Bucket's");
    storage.ensure(bucket.status.id, password, bucket.spec.quotaGiB);
    return skeg::done();
  };

  const auto clean_up = [storage](const Bucket& bucket, skeg::Pass<Bucket>& pass) {
    if (bucket.status.id.empty() || pass.orphaning()) return skeg::done();
    Secret secret = pass.get<Secret>(secret_name(bucket)).value_or(Secret{});
    if (claim_storage(bucket, storage, secret.data["password"].str())) {
      storage.destroy(bucket.status.id);
    } else {
      pass.log().warning("the storage {} stays, as nothing shows that it is this Bucket's", bucket.status.id);
    }
    return skeg::done();
  };

  skeg::Operator op{"bucket-operator"};
  op.control<Bucket>(reconcile).owns<Secret>(skeg::on_demand).finalize("skeg.example/bucket", clean_up);
  return op;
}

int main(int argc, char** argv) {
  Storage storage;
  if (const char* root = std::getenv("BUCKET_ROOT")) storage.root = root;
  return make_operator(storage).main(argc, argv);
}
