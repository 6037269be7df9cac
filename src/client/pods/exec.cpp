#include <atomic>

#include <skeg/client/pod.hpp>
#include <skeg/model/detail/format.hpp>

#include "client/pods/channel_socket.hpp"
#include "client/pods/upgrade.hpp"
#include "client/requests/refusal.hpp"

namespace skeg {
namespace {

namespace channel = detail::channel;
using detail::Instant;

bool has_input(const ExecOptions& options) { return !options.input.empty() || options.keep_input_open; }

detail::Call exec_call(const Client& client, const Key& pod, const std::vector<std::string>& command,
                       const ExecOptions& options) {
  detail::Call call = detail::pod_call(client, pod, "exec");
  if (command.empty()) throw UsageError(describe(call) + ": the command is empty");
  call.query = {{"stdout", "true"}, {"stderr", "true"}};
  if (has_input(options)) call.query.emplace_back("stdin", "true");
  if (!options.container.empty()) call.query.emplace_back("container", options.container);
  for (const std::string& word : command) call.query.emplace_back("command", word);
  return call;
}

// Only version 5 can end the input. But the API server translates it for the Node, and reports success if the Node
// goes away in mid-command, while it passes version 4 on as it is. So a command without input tries version 4 first.
std::vector<std::string> offers(const ExecOptions& options) {
  const std::string v4{detail::channels_v4}, v5{detail::channels_v5};
  if (has_input(options)) return {v5 + ", " + v4};
  return {v4, v5};
}

class Execution {
 public:
  Execution(const Client& client, const Key& pod, const std::vector<std::string>& command, const ExecOptions& options,
            Instant deadline)
      : socket_(client, exec_call(client, pod, command, options), offers(options), options.max_bytes, deadline),
        input_open_(has_input(options)) {
    if (input_open_ && !options.keep_input_open) require_end_of_input();
    socket_.post(channel::input, options.input);
    if (!options.keep_input_open) close_input();
  }

  std::string name() const { return describe(socket_.call()); }
  std::optional<int> exit_code() const { return exit_code_; }

  bool write(std::string_view bytes) {
    if (!input_open_) throw UsageError(name() + ": its input is closed; see ExecOptions::keep_input_open");
    return socket_.write(channel::input, bytes);
  }

  void close_input() {
    if (!input_open_) return;
    require_end_of_input();
    input_open_ = false;
    socket_.post(channel::end, std::string(1, channel::input));
  }

  std::optional<ExecOutput> read(Instant deadline) {
    if (exit_code_) return std::nullopt;
    try {
      while (auto piece = socket_.receive(deadline)) {
        if (!decoder_.take(*piece)) continue;
        return ExecOutput{.bytes = std::move(piece->bytes), .is_error = piece->channel == channel::error_output};
      }
    } catch (const ParseError& error) {
      throw socket_.failure(error.what());
    } catch (const TransportError&) {
      if (!decoder_.ending()) throw;  // nothing follows the ending, so nothing was lost
    }

    const std::optional<Status> ending = decoder_.ending();
    if (!ending) throw socket_.failure("the stream ended without the command's exit code");
    exit_code_ = detail::exit_code_in(*ending);
    if (!exit_code_) throw refusal(socket_.call(), *ending);
    return std::nullopt;
  }

 private:
  void require_end_of_input() const {
    if (socket_.protocol() == detail::channels_v5) return;
    throw Error(name() + ": this server cannot tell a command that its input has ended; that needs Kubernetes 1.30");
  }

  detail::ChannelSocket socket_;
  std::atomic<bool> input_open_;
  detail::ExecDecoder decoder_;
  std::optional<int> exit_code_;
};

}  // namespace

ExecResult exec(const Client& client, const Key& pod, const std::vector<std::string>& command,
                const ExecOptions& options) {
  const Instant deadline = detail::deadline_of(client);
  Execution execution{client, pod, command, options, deadline};
  ExecResult result;
  while (const auto piece = execution.read(deadline)) {
    if (result.output.size() + result.errors.size() + piece->bytes.size() > options.max_bytes) {
      throw Error(detail::format("{}: the output is over the limit of {} bytes; raise max_bytes or use an ExecStream",
                                 execution.name(), options.max_bytes));
    }
    (piece->is_error ? result.errors : result.output) += piece->bytes;
  }
  result.exit_code = *execution.exit_code();
  return result;
}

struct ExecStream::State {
  Execution execution;
  Duration idle_timeout;
};

ExecStream::ExecStream(const Client& client, const Key& pod, const std::vector<std::string>& command,
                       const ExecOptions& options)
    : state_(new State{{client, pod, command, options, detail::deadline_of(client)}, options.idle_timeout}) {}

ExecStream::~ExecStream() = default;
ExecStream::ExecStream(ExecStream&&) noexcept = default;
ExecStream& ExecStream::operator=(ExecStream&&) noexcept = default;

bool ExecStream::write(std::string_view bytes) { return state_->execution.write(bytes); }

void ExecStream::close_input() { state_->execution.close_input(); }

std::optional<ExecOutput> ExecStream::read() {
  return state_->execution.read(detail::now() + state_->idle_timeout.value());
}

std::optional<int> ExecStream::exit_code() const { return state_->execution.exit_code(); }

}  // namespace skeg
