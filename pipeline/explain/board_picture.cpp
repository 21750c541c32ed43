#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "explain/pictures.hpp"
#include "explain/svg.hpp"
#include "explain/verdict.hpp"
#include "names.hpp"

namespace forkscan {
namespace {

// One side's marks on the board, and a line of caption for each.
class SideDrawing {
 public:
  SideDrawing(const Findings& findings, const svg::Canvas& canvas, Color color)
      : findings_(findings), canvas_(canvas), color_(color), ink_(color == Color::white ? "#1660c8" : "#d02a1e") {
    draw_moves();
    draw_standing();
  }

  [[nodiscard]] const std::string& marks() const { return marks_; }
  [[nodiscard]] const std::vector<std::string>& captions() const { return captions_; }
  [[nodiscard]] std::string_view ink() const { return ink_; }

 private:
  // More would hide the board.
  static constexpr std::size_t most_working = 2, most_standing_captions = 3;

  struct Shown {
    const NamedMove* move;
    int payoff;
    Bitboard targets, behind;
    bool looks_winning;
  };

  // The side's moves that are worth a picture, the highest payoff first.
  [[nodiscard]] std::vector<Shown> candidates() const {
    std::vector<Shown> moves;
    for (const GradedMove& move : findings_.moves)
      if (move.tactic.color == color_ && move.matters)
        moves.push_back({&move, move.payoff, move.tactic.targets, move.behind, move.tactic.has(flag::winning)});
    for (const NamedMateThreat& move : findings_.mate_threats)
      if (move.threat.color == color_ && !findings_.lists(move))
        moves.push_back({&move, move.payoff, move.threat.targets | move.threat.mating_squares, 0, true});
    // A capture that stalemates has a payoff, but is no move to recommend.
    for (Shown& shown : moves)
      if (is_stalemate(after(shown.move->before, shown.move->move))) shown.payoff = 0;
    std::ranges::stable_sort(moves, std::greater(), &Shown::payoff);
    return moves;
  }

  // The best move that works, another that works as well, and the most tempting one that fails.
  void draw_moves() {
    const std::vector<Shown> moves = candidates();
    const auto failing = std::ranges::find(moves, 0, &Shown::payoff);
    const bool is_mover = color_ == findings_.position.turn;
    const std::string side =
        fmt::format("{}{}: ", color_names[std::to_underlying(color_)], is_mover ? ", to move" : "");
    if (failing == moves.begin()) captions_.push_back(side + "no double attack that wins");
    for (auto shown = moves.begin(); shown != failing && captions_.size() < most_working; ++shown) {
      const int payoff = shown->payoff;
      if (payoff < moves[0].payoff) break;
      draw_move(*shown->move, {ink_, 8, 0.6, 2});
      if (shown == moves.begin()) draw_targets(*shown);
      const std::string opening = shown != moves.begin() ? "or" : side + (is_mover ? "can play" : "threatens");
      captions_.push_back(fmt::format(R"({} {}<tspan font-weight="bold">, which {}</tspan>)", opening, shown->move->san,
                                      payoff == mate_payoff ? "mates" : fmt::format("wins {}", payoff)));
    }
    // A failure is worth showing if it looks like a win, or if the side to move has nothing better.
    if (failing != moves.end() && (failing->looks_winning || (is_mover && failing == moves.begin())))
      draw_failure(*failing->move);
  }

  void draw_failure(const NamedMove& move) {
    const Verdict verdict = judge(move.before, move.move);
    if (!verdict.unseen_mate.empty()) {
      draw_move(move, {ink_, 6, 0.4, 2});
      captions_.push_back(
          fmt::format("{} has no payoff, but after {} comes {}", move.san, verdict.line[1], verdict.unseen_mate));
      return;
    }
    draw_move(move, {"#555", 6, 0.55, 2});
    marks_ += canvas_.cross(landing_of(move.before, move.move), ink_);
    captions_.push_back(move.san + (verdict.line.size() == 1 ? " stalemates" : " fails to " + verdict.line[1]));
  }

  void draw_move(const NamedMove& move, const svg::Stroke& stroke) {
    marks_ += canvas_.arrow(move.move.from(), move.move.to(), stroke);
  }

  void draw_targets(const Shown& shown) {
    const NamedMove& move = *shown.move;
    const Position next = after(move.before, move.move);
    const Square square = landing_of(move.before, move.move);
    for (const Square target : SquaresOf(shown.targets)) {
      const Bitboard hunters = attackers(next, target, next.occupied()) & next[color_];
      const Bitboard uncovered = hunters & ~attackers(move.before, target, move.before.occupied()) & ~bit(square);
      for (const Square hunter : SquaresOf((hunters & bit(square)) | uncovered))
        marks_ += canvas_.arrow(hunter, target, {ink_, 4, 0.85, 13, "5 4"});
    }
    for (const Square back : SquaresOf(shown.behind))
      draw_line_up({color_, square, first_square(between(square, back) & next.occupied()), back});
  }

  // A ring round the piece in front, and a dotted arrow through it.
  void draw_line_up(const LineUp& line_up) {
    marks_ +=
        canvas_.ring(line_up.front, ink_) + canvas_.arrow(line_up.slider, line_up.back, {ink_, 2.5, 0.85, 13, "2.5 3"});
  }

  void draw_standing() {
    std::vector<std::string> motifs;
    for (const StandingFork& fork : findings_.forks) {
      if (fork.color != color_) continue;
      for (const Square target : SquaresOf(fork.targets))
        marks_ += canvas_.arrow(fork.square, target, {ink_, 4, 0.85, 13});
      motifs.push_back("fork from " + square_name(fork.square));
    }
    for (const auto& [motif, line_ups] : {std::pair("pin", &findings_.pins), {"skewer", &findings_.skewers}}) {
      for (const LineUp& line_up : *line_ups) {
        if (line_up.color != color_) continue;
        draw_line_up(line_up);
        motifs.push_back(fmt::format("{} on {}", motif, square_name(line_up.front)));
      }
    }
    if (motifs.size() > most_standing_captions) {
      motifs.resize(most_standing_captions);
      motifs.emplace_back("more");
    }
    if (!motifs.empty()) captions_.push_back("on the board: " + fmt::to_string(fmt::join(motifs, ", ")));
  }

  const Findings& findings_;
  const svg::Canvas& canvas_;
  Color color_;
  std::string_view ink_;
  std::string marks_;
  std::vector<std::string> captions_;
};

}  // namespace

std::string board_svg(const Findings& findings, bool flipped) {
  constexpr int square_size = 50, margin = 22, side = 8 * square_size + 2 * margin, line_height = 19, indent = 14;
  const svg::Canvas canvas{margin, margin, square_size, flipped};
  const Position& board = findings.position;
  std::string picture = canvas.squares(
      [](Square square) { return (file_of(square) + rank_of(square)) % 2 == 0 ? "#c9b18f" : "#f1e6d2"; });
  for (const Square square : SquaresOf(board.occupied()))
    picture += canvas.figure(color_on(board, square), piece_on(board, square), square);
  int baseline = side + 14;
  for (const Color color : {board.turn, !board.turn}) {
    const SideDrawing drawing(findings, canvas, color);
    picture += drawing.marks();
    for (int left = margin; const std::string& caption : drawing.captions()) {
      picture += svg::label(left, baseline, caption, "start", drawing.ink());
      left = margin + indent;
      baseline += line_height;
    }
  }
  return svg::opened(side, baseline - 8) + picture + "</svg>\n";
}

}  // namespace forkscan
