#include "descent/io/arrow/arrow_helper.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <mutex>
#include <optional>
#include <span>

#include "descent/core/error.hpp"
#include "descent/formats/json.hpp"

namespace descent {
namespace {

/// A message is the sizes of its two parts, a header of JSON, and a payload of bytes.
class HelperProcess {
 public:
  explicit HelperProcess(std::string python) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw SystemError("cannot open a socket to Arrow's helper process");
    }
    socket_ = ends[0];
    std::string flag = "-c";
    // The working folder's files must not stand in for modules.
    std::string script =
        "import sys; sys.path[:] = filter(None, sys.path)\n" + std::string(arrow_helper_script);
    std::array<char*, 4> arguments{python.data(), flag.data(), script.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (posix_spawnp(&child_, python.c_str(), &actions, nullptr, arguments.data(), environ) != 0) {
      child_ = 0;
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
  }

  HelperProcess(const HelperProcess&) = delete;
  HelperProcess& operator=(const HelperProcess&) = delete;

  ~HelperProcess() {
    if (child_ != 0 && is_ours()) {
      shutdown(socket_, SHUT_RDWR);
      waitpid(child_, nullptr, 0);
    }
    close(socket_);
  }

  /// False in a fork of the process that started it.
  bool is_ours() const { return parent_ == getpid(); }

  /// Empty if the helper has ended.
  std::optional<HelperReply> ask(const Value& request, std::string_view payload) const {
    std::string header = to_json(request);
    std::array<std::uint64_t, 2> sizes{header.size(), payload.size()};
    if (!send_all(std::as_bytes(std::span(sizes))) || !send_all(std::as_bytes(std::span(header))) ||
        !send_all(std::as_bytes(std::span(payload))) ||
        !receive_all(std::as_writable_bytes(std::span(sizes)))) {
      return std::nullopt;
    }
    header.resize(sizes[0]);
    std::string bytes(sizes[1], '\0');
    if (!receive_all(std::as_writable_bytes(std::span(header))) ||
        !receive_all(std::as_writable_bytes(std::span(bytes)))) {
      return std::nullopt;
    }
    return HelperReply{parse_json(header), std::move(bytes)};
  }

 private:
  template <class Bytes, class Move>
  static bool transfer(Bytes bytes, const Move& move) {
    while (!bytes.empty()) {
      const ssize_t count = move(bytes.data(), bytes.size());
      if (count == 0 || (count < 0 && errno != EINTR)) {
        return false;
      }
      bytes = bytes.subspan(std::max<ssize_t>(count, 0));
    }
    return true;
  }
  bool send_all(std::span<const std::byte> bytes) const {
    return transfer(bytes, [&](const void* data, std::size_t size) {
      return send(socket_, data, size, MSG_NOSIGNAL);
    });
  }
  bool receive_all(std::span<std::byte> bytes) const {
    return transfer(bytes,
                    [&](void* data, std::size_t size) { return recv(socket_, data, size, 0); });
  }

  pid_t parent_ = getpid();
  pid_t child_ = 0;
  int socket_ = -1;
};

struct SharedHelper {
  std::mutex mutex;
  /// At first the one that the build found, unless that is gone or another machine's.
  std::string python{access(built_arrow_python.data(), X_OK) == 0 ? built_arrow_python : "python3"};
  std::optional<HelperProcess> process;

  static SharedHelper& get() {
    static SharedHelper helper;
    return helper;
  }

  void start(const std::string& name) {
    const char* chosen = std::getenv("DESCENT_PYTHON");
    const std::string program = chosen != nullptr ? chosen : python;
    if (!process.emplace(program).ask(Value::map({{"call", "greet"}}), {})) {
      process.reset();
      throw InputError(
          fmt::format("{}: Parquet and Arrow files need PyArrow, which {} lacks; run `pip install "
                      "pyarrow`, or set "
                      "DESCENT_PYTHON to a Python that has it (`./bootstrap build` sets one up), "
                      "or export the table as CSV",
                      name, program));
    }
  }
};

}  // namespace

void set_arrow_python(std::string program) {
  const std::lock_guard lock(SharedHelper::get().mutex);
  SharedHelper::get().python = std::move(program);
}

HelperReply ask_arrow_helper(const std::string& name, const Value& request,
                             std::string_view payload) {
  SharedHelper& helper = SharedHelper::get();
  const std::lock_guard lock(helper.mutex);
  if (!helper.process || !helper.process->is_ours()) {
    helper.start(name);
  }
  std::optional<HelperReply> reply = helper.process->ask(request, payload);
  if (!reply) {
    helper.process.reset();
    throw InputError(name +
                     ": Arrow's library crashed on this file, or ran out of memory; if it is "
                     "damaged, copy or export it again");
  }
  if (const Value* fault = reply->header.find("fault")) {
    const std::string message = name + ": " + fault->text();
    reply->header.at("is_writing").boolean() ? throw SystemError(message)
                                             : throw InputError(message);
  }
  return std::move(*reply);
}

}  // namespace descent
