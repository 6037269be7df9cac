#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "control/pass/redactor.hpp"
#include "control/pass/write_guard.hpp"
#include "control/sources/bindings.hpp"

namespace skeg::detail {

/// What a binding is wanted for. An account must be allowed that before the operator starts a watch for it.
struct Purpose {
  std::string_view namespace_{};  ///< Empty for the account's.
  std::string_view name{};        ///< Empty for the children of the object being reconciled.
  bool lists = false;
};

/// One identity's tracked reads within a pass: each makes the pass depend on what it gave.
class Reader {
 public:
  /// Who must hear of a read. All the readers of a pass share it.
  struct Tracking {
    Hub& hub;
    Bindings& bindings;
    const Subject& subject;
    WriteGuard& guard;
    Redactor& redactor;
    std::vector<std::string>& shown;  ///< For the pass's report.
  };

  /// With `live`, reads go to the server, which checks the client's rights. `account` is empty for the operator itself.
  Reader(const Tracking& tracking, Client client, bool live, Key account)
      : tracking_(tracking), client_(std::move(client)), live_(live), account_(std::move(account)) {}

  const Client& client() const { return client_; }
  bool impersonates() const { return !account_.name.empty(); }
  Bindings& bindings() const { return tracking_.bindings; }

  const Binding& binding_of(const KindInfo& kind, Purpose purpose);

  /// For a kind that need not be declared. Its records may hold only metadata.
  const Binding& metadata_binding(const Resource& resource, Purpose purpose = {});

  /// The record as cached, which may hold only metadata, or null.
  RecordPtr read_cached(const Binding& binding, const Key& key);

  /// The whole object, or null.
  RecordPtr read_one(const Binding& binding, const Key& key);

  /// The same for a conditional write, which can do with what was fetched before unless the cache knows better.
  RecordPtr read_for_write(const Binding& binding, const Key& key);

  /// Asks the server, after a conflict showed the cache to be behind. The object may be outside the cache's selectors.
  RecordPtr reread(const Binding& binding, const Key& key);

  /// The matching records as cached, which may hold only metadata.
  std::vector<RecordPtr> search(const Binding& binding, const Filter& filter);

  /// The objects that a search by `filter` has found in the cache, whole.
  std::vector<RecordPtr> read_whole(const Binding& binding, const Filter& filter, std::vector<RecordPtr> found);

  /// Throws the server's denial unless this identity may read the object.
  void check_readable(const Resource& resource, const Key& key) const;

  /// For the reply to a write, whose values must be masked as those of a read are.
  void saw(const KindInfo& kind, const RecordPtr& record) const { tracking_.redactor.saw(kind, record); }

 private:
  const Binding& find_binding(const KindInfo& kind, bool metadata_only, Purpose purpose);
  void note(const Resource& resource, const std::string& what) const;
  void pin(const KindInfo& kind, const Key& key, const RecordPtr& record) const;
  std::vector<RecordPtr> fetch_all(const Binding& binding, const Filter& filter,
                                   const std::vector<RecordPtr>& cached) const;

  const Tracking& tracking_;
  Client client_;
  bool live_;
  Key account_;
  std::map<ObjectId, RecordPtr> fetched_;  // From the server; null for an absent object.
  std::set<ObjectId> readable_;            // All that the server has let an account read.
};

}  // namespace skeg::detail
