// Manages something outside the cluster, with a generated password. A folder stands in for the storage service.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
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

  /// Empty if there is no such storage, or if it has no tag yet.
  std::string owner_of(const std::string& id) const {
    const fs::path tag = root / id / "owner";
    if (!fs::exists(tag)) return {};
    std::ifstream file(tag);
    std::string owner;
    // A tag that cannot be read may be another's.
    if (!(file >> owner) && !file.eof()) throw skeg::Error("cannot read " + tag.string());
    return owner;
  }

  void ensure(const std::string& id, const std::string& owner, const std::string& password, int quota) const {
    fs::create_directories(root / id);
    fs::permissions(root / id, fs::perms::owner_all);
    if (owner_of(id).empty()) write(root / id / "owner", owner);
    write(root / id / "settings", "password=" + password + "\nquota=" + std::to_string(quota) + "\n");
  }

  void destroy(const std::string& id) const { fs::remove_all(root / id); }

 private:
  static void write(const fs::path& path, const std::string& text) {
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(path);
    file << text;
    file.close();
  }
};

std::string full_name(const Bucket& bucket) { return bucket.metadata.namespace_ + "/" + bucket.metadata.name; }

// Whoever may write the status could put another Bucket's id there.
bool names_foreign_storage(const Bucket& bucket, const Storage& storage) {
  const std::string owner = storage.owner_of(bucket.status.id);
  return !owner.empty() && owner != full_name(bucket);
}

skeg::Operator make_operator(const Storage& storage) {
  const auto reconcile = [storage](const Bucket& bucket, skeg::Pass<Bucket>& pass) {
    // The id is stored before it is used, so that a crash cannot leave a bucket behind that the cleanup misses. It
    // comes from the name, so that a Bucket that is restored without its status finds its storage again.
    if (bucket.status.id.empty()) {
      pass.status().id = skeg::Sha256(full_name(bucket)).hex().substr(0, 32);
      return skeg::again();
    }
    if (names_foreign_storage(bucket, storage)) return skeg::failed("ForeignStorage", "status.id is another Bucket's");
    Secret secret = pass.create_once<Secret>(bucket.metadata.name + "-password",
                                             [] { return Secret{.stringData = {{"password", random_text(32)}}}; });
    storage.ensure(bucket.status.id, full_name(bucket), secret.data["password"].str(), bucket.spec.quotaGiB);
    return skeg::done();
  };

  const auto clean_up = [storage](const Bucket& bucket, skeg::Pass<Bucket>& pass) {
    if (bucket.status.id.empty() || pass.orphaning() || names_foreign_storage(bucket, storage)) return skeg::done();
    storage.destroy(bucket.status.id);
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
