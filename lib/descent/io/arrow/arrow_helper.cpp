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
#include "descent/formats/files.hpp"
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
    // The working folder's files must not stand in for modules. Python 3.13 imports some before the
    // script's first line, which only the variable prevents; and Python 3.10 does not know that.
    std::string safe_path = "PYTHONSAFEPATH=1";
    std::string script =
        "import sys; sys.path[:] = filter(None, sys.path)\n"
        "exec(sys.argv[1], vars(sys.modules.setdefault('workbook', type(sys)('workbook'))))\n" +
        std::string(arrow_helper_script);
    std::string module(workbook_script);
    std::array<char*, 5> arguments{python.data(), flag.data(), script.data(), module.data(),
                                   nullptr};
    std::vector<char*> variables{safe_path.data()};
    for (char** variable = environ; *variable != nullptr; ++variable) {
      variables.push_back(*variable);
    }
    variables.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (posix_spawnp(&child_, python.c_str(), &actions, nullptr, arguments.data(),
                     variables.data()) != 0) {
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

/// Those that may have PyArrow, the likeliest first. `./bootstrap` sets up the two in between.
std::vector<std::string> candidate_pythons(const std::string& named) {
  if (const char* chosen = std::getenv("DESCENT_PYTHON"); chosen != nullptr || !named.empty()) {
    return {chosen != nullptr ? chosen : named};
  }
  std::error_code unknown;
  return {std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() /
              "helper-python/bin/python",
          user_cache_folder().value_or("/nonexistent") / "arrow/bin/python", "python3"};
}

struct SharedHelper {
  std::mutex mutex;
  std::string python;
  std::optional<HelperProcess> process;

  static SharedHelper& get() {
    static SharedHelper helper;
    return helper;
  }

  void start(const std::string& name) {
    const std::vector<std::string> programs = candidate_pythons(python);
    for (const std::string& program : programs) {
      if (process.emplace(program).ask(Value::map({{"call", "greet"}}), {})) {
        return;
      }
    }
    process.reset();
    throw InputError(
        fmt::format("{}: Parquet, Arrow and Excel files need PyArrow, which {} lacks; run `pip "
                    "install pyarrow openpyxl`, or set "
                    "DESCENT_PYTHON to a Python that has those (`./bootstrap build` sets one up), "
                    "or export the table as CSV",
                    name, programs.back()));
  }
};

}  // namespace

std::string path_for_helper(const std::filesystem::path& path) {
  std::string text = std::filesystem::absolute(path);
  for (const std::string_view own : {"/proc/self/fd/", "/dev/fd/"}) {
    if (text.starts_with(own)) {
      return fmt::format("/proc/{}/fd/{}", getpid(), text.substr(own.size()));
    }
  }
  return text == "/dev/stdin" ? path_for_helper("/dev/fd/0") : text;
}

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
    throw InputError(
        name +
        ": the library that reads this file crashed on it, or ran out of memory; if it is "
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
