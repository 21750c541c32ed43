// The example engine's side of UCI. docs/engines.md lists its options.
#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <thread>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "search.hpp"

namespace forkscan {
namespace {

constexpr std::string_view introduction = R"(id name forkscan example
id author the forkscan developers
option name EvalFile type string default <empty>
option name Hash type spin default 16 min 1 max 4096
option name TryEarly type check default false
option name NeverReduce type check default false
option name AtHorizon type check default false
uciok)";

void send(std::string_view line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

std::int64_t take_number(std::string_view& text, std::string_view name) {
  const std::string_view word = take_word(text);
  if (const auto number = to_number<std::int64_t>(word)) return *number;
  throw UsageError(fmt::format("{} takes a whole number, not {}", name, excerpt(word)));
}

// All up to `keyword`, which is removed too; or all, where there is none.
std::string_view take_up_to(std::string_view& text, std::string_view keyword) {
  const std::string_view taken = text.substr(0, text.find(keyword));
  text.remove_prefix(std::min(text.size(), taken.size() + keyword.size()));
  return trim(taken);
}

std::string score_text(int score) {
  if (!is_mate(score)) return fmt::format("cp {}", score);
  return fmt::format("mate {}", score > 0 ? (mate - score + 1) / 2 : -(mate + score) / 2);
}

class Engine {
 public:
  Engine() { search_.reset(table_megabytes_); }

  // Throws for what it cannot follow: a match that went on with another net or position would measure something else.
  void obey(std::string_view line) {
    const std::string_view command = take_word(line);
    if (command == "uci") return send(introduction);
    if (command == "isready") return send("readyok");
    if (command == "stop") thinker_.request_stop();
    if (!is_one_of(command, {"stop", "setoption", "ucinewgame", "position", "go", "eval"})) {
      if (!command.empty()) send(fmt::format("info string unknown command {}", excerpt(command)));
      return;
    }
    finish_thinking();
    if (command == "setoption") set_option(line);
    if (command == "ucinewgame") search_.reset(table_megabytes_);
    if (command == "position") set_position(line);
    if (command == "go") go(line);
    if (command == "eval") send(fmt::format("eval {}", search_.net.evaluate(game_.back())));
  }

  void finish_thinking() {
    if (is_infinite_) thinker_.request_stop();
    if (thinker_.joinable()) thinker_.join();
  }

 private:
  void set_option(std::string_view text) {
    take_after_spaces(text, "name");
    const std::string_view name = take_up_to(text, " value");
    const std::string option = folded(name);
    std::string_view value = trim(text);
    const auto is_on = [&] {
      if (is_one_of(folded(value), {"true", "false"})) return folded(value) == "true";
      throw UsageError(fmt::format("{} takes true or false, not {}", name, excerpt(value)));
    };
    if (option == "evalfile") search_.net = is_one_of(value, {"", "<empty>"}) ? Net() : Net(value);
    else if (option == "hash") table_megabytes_ = std::clamp<std::int64_t>(take_number(value, name), 1, 4096);
    else if (option == "tryearly") search_.uses.try_early = is_on();
    else if (option == "neverreduce") search_.uses.never_reduce = is_on();
    else if (option == "athorizon") search_.uses.at_horizon = is_on();
    else throw UsageError(fmt::format("there is no option {}; `uci` lists them", excerpt(name)));
    search_.reset(table_megabytes_);
  }

  void set_position(std::string_view text) {
    std::string_view start = take_up_to(text, " moves");
    if (start != "startpos" && !take(start, "fen ")) throw UsageError("a position begins with startpos or fen");
    game_ = {start == "startpos" ? start_position() : parse_fen(start)};
    for (std::string_view word; !(word = take_word(text)).empty();)
      game_.push_back(after(game_.back(), parse_move(game_.back(), word)));
  }

  [[nodiscard]] Limits limits_from(std::string_view text) const {
    constexpr double spare_seconds = 0.005;  // For the answer to arrive.
    const std::string side = game_.back().turn == Color::white ? "w" : "b";
    Limits limits;
    double clock = limits.seconds, increment = 0, moves_to_go = 25;
    for (std::string_view word; !(word = take_word(text)).empty();) {
      if (word == "infinite") continue;
      if (!is_one_of(word, {"depth", "nodes", "movetime", "wtime", "btime", "winc", "binc", "movestogo"}))
        throw UsageError(fmt::format("go does not take {}", excerpt(word)));
      const std::int64_t number = std::max<std::int64_t>(take_number(text, word), 0);
      const double seconds = static_cast<double>(number) / 1000;
      if (word == "depth") limits.depth = static_cast<int>(std::clamp<std::int64_t>(number, 1, deepest_ply));
      if (word == "nodes") limits.nodes = number;
      if (word == "movetime") limits.seconds = seconds;
      if (word == side + "time") clock = seconds;
      if (word == side + "inc") increment = seconds;
      if (word == "movestogo" && number > 0) moves_to_go = static_cast<double>(number) + 1;
    }
    limits.seconds = std::min({limits.seconds, clock / moves_to_go + 0.75 * increment, clock / 2 - spare_seconds});
    return limits;
  }

  void go(std::string_view text) {
    Limits limits = limits_from(text);
    const bool is_limited = text.contains("depth") || text.contains("nodes") || std::isfinite(limits.seconds);
    is_infinite_ = text.contains("infinite") || !is_limited;
    thinker_ = std::jthread([this, limits](const std::stop_token& stop) mutable {
      limits.stop = stop;
      const auto text_of = [&](Move move) { return move ? to_uci(game_.back(), move) : "0000"; };
      const Verdict verdict = search_.run(game_, limits, [&](const Verdict& found) {
        send(fmt::format("info depth {} score {} nodes {} time {:.0f}{}", found.depth, score_text(found.score),
                         found.nodes, 1000 * found.seconds, found.move ? " pv " + text_of(found.move) : ""));
      });
      // UCI wants no answer to an infinite search until it is stopped.
      while (is_infinite_ && !stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      send("bestmove " + text_of(verdict.move));
    });
  }

  Search search_;
  std::size_t table_megabytes_ = 16;
  std::vector<Position> game_{start_position()};
  bool is_infinite_ = false;
  std::jthread thinker_;  // Last, so that it is stopped before the rest goes.
};

}  // namespace
}  // namespace forkscan

int main() {
  std::string line;
  try {
    forkscan::Engine engine;
    while (std::getline(std::cin, line)) {
      if (forkscan::trim(line) == "quit") return 0;
      engine.obey(line);
    }
    engine.finish_thinking();
    return 0;
  } catch (const std::exception& error) {
    forkscan::say(fmt::format("{}: {}", forkscan::excerpt(line), error.what()));
    return 1;
  }
}
