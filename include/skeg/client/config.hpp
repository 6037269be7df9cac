#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <skeg/model/duration.hpp>
#include <skeg/model/error.hpp>
#include <skeg/model/json.hpp>

namespace skeg {

/// Whom to act as. The real user needs the right to `impersonate` each part.
struct Impersonation {
  /// Empty means no impersonation.
  std::string user{};
  std::string uid{};
  std::vector<std::string> groups{};
  std::map<std::string, std::vector<std::string>> extra{};

  friend bool operator==(const Impersonation&, const Impersonation&) = default;
};

/// How to verify the server and prove who we are. Each item is PEM text or a file, which is reread when it rotates;
/// the text wins if both are given.
struct TlsConfig {
  /// The authorities that may sign the server's certificate. Without any, the system's are used.
  std::string ca{};
  std::filesystem::path ca_file{};
  /// The client's certificate, followed by any intermediates.
  std::string certificate{};
  std::filesystem::path certificate_file{};
  /// Its key, as PKCS#1, PKCS#8 or SEC1, not encrypted.
  std::string key{};
  std::filesystem::path key_file{};
  /// The name to ask for and to verify, in place of the host of `Config::server`.
  std::string server_name{};
  /// Accepts any server, so anyone on the path can read and change the traffic.
  bool insecure_skip_verify = false;
};

/// A program that prints an `ExecCredential`, as `aws eks get-token` does. It is run without a shell.
struct ExecPlugin {
  /// Whether the program may read the terminal.
  enum class Interactive { never, if_available, always };

  /// A path, or a bare name to look up in `PATH`.
  std::string command{};
  std::vector<std::string> args{};
  /// Added to the environment of this process.
  std::map<std::string, std::string> env{};
  /// This or "client.authentication.k8s.io/v1beta1".
  std::string api_version = "client.authentication.k8s.io/v1";
  /// Shown when the command is not found.
  std::string install_hint{};
  Interactive interactive = Interactive::never;
  /// Tells the program about the cluster, `cluster_config` included, in `KUBERNETES_EXEC_INFO`.
  bool provide_cluster_info = false;
  Json cluster_config{};
  /// The program is killed after this long. It leaves time to sign in through a browser.
  Duration timeout = std::chrono::minutes{5};
};

/// Where a cluster is and how to sign in to it. Get one from `load_config`, or fill it in.
struct Config {
  /// A URL, which may have a path prefix. Without a scheme it is https if `tls` has settings, and otherwise http.
  std::string server{};
  /// The namespace of calls that name none.
  std::string namespace_ = "default";
  TlsConfig tls{};

  /// A bearer token.
  std::string token{};
  /// A file that holds one. It wins over `token`, and is reread when it rotates.
  std::filesystem::path token_file{};
  /// Basic authentication.
  std::string username{};
  std::string password{};
  /// Used when there is no token, password or client certificate.
  std::optional<ExecPlugin> exec{};
  Impersonation impersonate{};

  /// An http, https or socks5 URL. Without it, `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` decide.
  std::string proxy_url{};
  /// Never asks for gzip, which is quicker on a fast network.
  bool disable_compression = false;
};

/// Which configuration to load; the counterparts of kubectl's `--kubeconfig` and `--context`.
struct ConfigSource {
  /// One file, which must exist. Empty means the files in `KUBECONFIG`, or else `~/.kube/config`.
  std::filesystem::path kubeconfig{};
  /// Empty means the current context.
  std::string context{};
};

/// Finds the configuration as kubectl does: a kubeconfig, or else the service account of the Pod that this runs in.
/// Throws `ConfigError`.
Config load_config(const ConfigSource& source = {});

/// What a kubeconfig that comes as text may do.
struct KubeconfigOptions {
  std::string context{};       ///< Empty means the current one.
  bool allow_plugins = false;  ///< Whoever wrote the text can then run any program, as this process.
  bool allow_files = false;    ///< Whoever wrote it can then have this process's own token sent anywhere.
};

/// Reads a kubeconfig that somebody else may have written, such as one in a Secret. Its server must use TLS. Throws
/// `ConfigError`, which names the field and quotes no credential.
Config parse_kubeconfig(std::string_view text, const KubeconfigOptions& options = {});

/// The text of a kubeconfig that says what `config` does, for another program. It holds the credentials.
std::string to_kubeconfig(const Config& config);

}  // namespace skeg
