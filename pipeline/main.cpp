#include <tbb/global_control.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/errors.hpp"
#include "base/staged_file.hpp"
#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "io/table_server.hpp"
#include "run/flow.hpp"

namespace {

const std::terminate_handler abort_with_cause = std::get_terminate();

// Memory can run out where nothing can catch the exception: as a thread joins TBB, or while TBB passes on an error.
[[noreturn]] void end_uncaught() {
  const auto undisturbed = forkscan::defer_signals();  // Other threads that end up here wait too.
  forkscan::remove_temporary_files();
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    std::fputs("forkscan: out of memory\n", stderr);
    std::_Exit(1);
  } catch (...) {
    abort_with_cause();
  }
  std::abort();
}

}  // namespace

int main(int count, char** arguments) {
  using namespace forkscan;
  std::set_terminate(end_uncaught);
  keep_freed_memory();
  const tbb::global_control no_workers(tbb::global_control::max_allowed_parallelism, 1);  // See run_on_threads().

  Team team;
  int status = 0;
  const auto give_up = [&](int code, const std::string& cause) {
    if (team.rank() == 0) say("forkscan: " + cause);
    status = code;
  };
  try {
    remove_temporary_files_on_signals();
    if (const char* const way = std::getenv("FORKSCAN_TABLE_SERVER")) TableServer::configure(way);
    const Command command = parse_arguments(count, arguments);
    if (command.joins_team) team = Team::launched();
    command.run(team);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail_with_errno("stdout", "write");
  } catch (const UsageError& error) {
    give_up(2, error.what());
  } catch (const fs::filesystem_error& error) {
    give_up(1, error.path1().string() + ": " + error.code().message());
  } catch (const std::bad_alloc&) {
    give_up(1, "out of memory");
  } catch (const std::exception& error) {
    give_up(1, error.what());
  }
  team.leave();
  return status;
}
