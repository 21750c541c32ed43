#include "io/table_server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <mutex>
#include <ranges>

#include "base/bytes.hpp"
#include "base/file.hpp"

namespace forkscan {
namespace {

constexpr const char* server_name = "the Python that reads tables";

Json& way_to_server() {
  static Json way;
  return way;
}

// With `socket` as its standard input, and in a process group of its own, which Ctrl-C does not reach.
pid_t start_server(std::vector<std::string> command, int socket) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
  pid_t server = 0;
  const int error = posix_spawn(&server, words[0], &files, &settings, words.data(), environ);
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw Failure(fmt::format("cannot start {}: {}", command[0], std::strerror(error)));
  return server;
}

}  // namespace

class TableServer::Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    if (server_ == 0) return;
    kill(server_, SIGKILL);  // It writes nothing, and Python is slow to end by itself.
    waitpid(server_, nullptr, 0);
  }

  [[nodiscard]] bool is_of_this_process() const { return process_ == getpid(); }

  Answer exchange(const std::string& question) {
    const std::scoped_lock lock(mutex_);
    if (!socket_) connect();
    send_all(question + '\n');
    const auto size = load_little<std::uint64_t>(receive(sizeof(std::uint64_t)), 0);
    Answer answer{Json::parse(receive(size)), {}};
    for (const Json& buffer_size : answer.facts.at("sizes")) answer.buffers.push_back(receive(buffer_size));
    return answer;
  }

 private:
  void connect() {
    const Json& way = way_to_server();
    if (way.is_number()) {
      socket_.emplace(way.get<int>(), server_name);
      return;
    }
    if (!way.is_array() || way.empty())
      throw NoTableServer(
          "this program reads those only through its Python package; after pip install 'forkscan[arrow]', give the "
          "same arguments to python -m forkscan");
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_with_errno(server_name, "start");
    File own(ends[0], server_name);
    const File other(ends[1], server_name);
    std::ranges::for_each(ends, close);
    server_ = start_server(way.get<std::vector<std::string>>(), other.descriptor());
    socket_.emplace(std::move(own));
  }

  [[noreturn]] static void fail_as_ended() { throw Failure(fmt::format("{} has ended", server_name)); }

  // Unlike write(), this raises no SIGPIPE.
  void send_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t sent = send(socket_->descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent >= 0) bytes.remove_prefix(sent);
      else if (errno != EINTR) fail_as_ended();
    }
  }

  [[nodiscard]] std::string receive(std::size_t size) const {
    std::string bytes(size, '\0');
    if (socket_->read(bytes.data(), size) < size) fail_as_ended();
    return bytes;
  }

  pid_t process_ = getpid(), server_ = 0;
  std::mutex mutex_;
  std::optional<File> socket_;
};

void TableServer::configure(const std::string& way) {
  way_to_server() = Json::parse(way, nullptr, false);
  // The server waits for the socket to be closed, so what MPI starts must not have it.
  if (way_to_server().is_number()) fcntl(way_to_server().get<int>(), F_SETFD, FD_CLOEXEC);
}

bool TableServer::holds_in_memory(std::string_view path) {
  return way_to_server().is_number() && path.starts_with("<table ");
}

std::shared_ptr<TableServer> TableServer::shared() {
  static std::mutex mutex;
  static std::weak_ptr<TableServer> running;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<TableServer> server = running.lock();
  if (!server) running = server = std::make_shared<TableServer>();
  return server;
}

TableServer::~TableServer() {
  if (const Connection* const connection = connection_; connection != nullptr && connection->is_of_this_process())
    delete connection;
}

// A parent's connection is left as it is: its lock may be held, by a thread that a forked process does not have.
TableServer::Connection& TableServer::own_connection() {
  Connection* present = connection_;
  if (present != nullptr && present->is_of_this_process()) return *present;
  auto fresh = std::make_unique<Connection>();
  return connection_.compare_exchange_strong(present, fresh.get()) ? *fresh.release() : *present;
}

TableServer::Answer TableServer::ask(const std::string& table, Json question) {
  const std::string path = holds_in_memory(table) ? table : fs::absolute(table).string();
  question["table"] = std::ranges::to<std::vector<std::uint8_t>>(path);
  Answer answer;
  try {
    answer = own_connection().exchange(json_text(question));
  } catch (const NoTableServer&) {
    throw;
  } catch (const Failure& failure) {
    answer.facts["error"] = failure.what();
  }
  if (answer.facts.contains("unavailable"))
    throw NoTableServer(fmt::format("reading it takes pyarrow ({}); pip install 'forkscan[arrow]'",
                                    answer.facts["unavailable"].get<std::string>()));
  if (answer.facts.contains("error"))
    throw Failure(fmt::format("{}: cannot be read{}: {}", table,
                              question.contains("row") ? fmt::format(" from row {} on", question["row"].dump()) : "",
                              answer.facts["error"].get<std::string>()));
  return answer;
}

}  // namespace forkscan
