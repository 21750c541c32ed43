#include "tables.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <ranges>
#include <utility>

#include "arrays.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "names.hpp"
#include "select/tactic_test.hpp"

namespace forkscan {
namespace {

// Offsets and letters, as Arrow lays out strings. `append(letters, at)` adds the text at `at`, and runs without the
// GIL.
template <class Append>
nb::tuple texts_of(std::size_t size, std::size_t usual_length, Append append) {
  const Buffer offsets((size + 1) * sizeof(std::int32_t));
  const auto letters = std::make_shared<std::string>();
  without_gil([&] {
    letters->reserve(size * usual_length);
    offsets.as<std::int32_t>()[0] = 0;
    for (std::size_t at = 0; at < size; ++at) {
      append(*letters, at);
      offsets.as<std::int32_t>()[at + 1] = static_cast<std::int32_t>(letters->size());
    }
  });
  if (!std::in_range<std::int32_t>(letters->size())) throw std::length_error("too many texts for one batch");
  Buffer shared;
  shared.bytes = {letters, reinterpret_cast<std::byte*>(letters->data())};
  return nb::make_tuple(to_numpy(offsets, nb::dtype<std::int32_t>(), {size + 1}),
                        to_numpy(shared, nb::dtype<std::uint8_t>(), {letters->size()}));
}

struct TacticTests {
  explicit TacticTests(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) tests.emplace_back(text).widen(request);
  }

  [[nodiscard]] std::vector<bool> need_moves() const {
    std::vector<bool> needs;
    for (const TacticTest& test : tests) needs.push_back(test.needs_move());
    return needs;
  }

  // Test t's verdict on row r goes to `out[t * stride + r]`.
  void judge(std::span<const Row> rows, bool* out, std::size_t stride) const {
    const Results& results = evaluate_for_tests(rows, request, {tests});
    std::vector<TacticMarks> marks(rows.size());  // Of all of a row's moves together.
    if (request.tactics != Level::none)
      for (std::size_t at = 0; at < rows.size(); ++at)
        for (const Tactic& tactic : results.tactics[at]) marks[at] |= marks_of(rows[at], tactic);

    // Few rows have a test's marks, and the tests of one motif stand together and share them.
    std::optional<TacticMarks> needed;
    std::vector<std::size_t> candidates;
    for (const TacticTest& test : tests) {
      if (needed != test.needed_marks()) {
        needed = test.needed_marks();
        candidates.clear();
        for (std::size_t at = 0; at < rows.size(); ++at)
          if (has_marks(marks[at], *needed)) candidates.push_back(at);
      }
      std::fill_n(out, rows.size(), false);
      for (const std::size_t at : candidates) out[at] = test.holds(results, at, rows[at]);
      out += stride;
    }
  }

  std::vector<TacticTest> tests;
  Request request;
};

// The move of the side to move that a stored tactic describes. Move() if there is none, as in a damaged file.
Move described_move(const Board& board, const Tactic& tactic) {
  if (tactic.origin >= no_square || tactic.square >= no_square || tactic.piece > Piece::king) return {};
  const Piece leaving = piece_on(board, tactic.origin);
  const bool castles = leaving == Piece::king && tactic.piece == Piece::rook;
  const Move move = castles ? castling_move(board, file_of(tactic.square) > 3)
                            : Move(tactic.origin, tactic.square, leaving == Piece::pawn ? tactic.piece : Piece::pawn);
  return describes(tactic, board, move) && is_legal(board, move) ? move : Move();
}

// Positions with their moves, all known to be legal.
class CheckedRows {
 public:
  // An error names a row by its entry in `numbers`.
  CheckedRows(const Boards& boards, const Input<std::uint16_t>& halfmove, const Input<std::uint16_t>& fullmove,
              const Input<std::uint16_t>& moves, const Input<std::int64_t>& numbers)
      : numbers_(numbers.data(), numbers.data() + numbers.size()) {
    for (const std::size_t size : {boards.size(), boards.turn.size(), boards.castling.size(), boards.en_passant.size(),
                                   halfmove.size(), fullmove.size(), moves.size()})
      if (size != numbers.size()) throw UsageError("the columns of these rows differ in length");
    const nb::gil_scoped_release released;
    rows_.reserve(boards.size());
    try {
      for (std::size_t at = 0; at < boards.size(); ++at) {
        const std::span<const Bitboard, 12> sets(boards.pieces.data() + 12 * at, 12);
        Row row{{board_from(sets, boards.turn(at), boards.castling(at), boards.en_passant(at)), halfmove(at),
                 fullmove(at)}};
        row.move.bits = moves(at);
        if (row.position.fullmove == 0) reject("the move number is 0");
        if (row.move && !is_legal(row.position, row.move)) reject("illegal move");
        rows_.push_back(row);
      }
    } catch (const BadRecord& bad) {
      throw PositionError(numbers_[rows_.size()], bad);
    }
  }

  [[nodiscard]] nb::tuple fens() const {
    return texts_of(rows_.size(), 72, [&](std::string& out, std::size_t at) { append_fen(out, rows_[at].position); });
  }

  // Empty where there is none.
  [[nodiscard]] nb::tuple moves() const {
    return texts_of(rows_.size(), 5, [&](std::string& out, std::size_t at) {
      if (rows_[at].move) out += to_uci(rows_[at].position, rows_[at].move);
    });
  }

  // [tests, rows]
  [[nodiscard]] Output verdicts(const TacticTests& tests) const {
    constexpr std::size_t strip = 4096;  // Enough to keep the proofs' lanes busy.
    const std::size_t size = rows_.size();
    const Buffer verdicts(tests.tests.size() * size);
    without_gil([&] {
      if (tests.tests.empty()) return;
      for (const auto& [index, rows] : rows_ | std::views::chunk(strip) | std::views::enumerate)
        tests.judge(rows, &verdicts.as<bool>()[index * strip], size);
    });
    return to_numpy(verdicts, nb::dtype<bool>(), {tests.tests.size(), size});
  }

  // Each tactic's move, and whether it is the one that was played in its row.
  [[nodiscard]] nb::tuple tactic_moves(const Input<std::int64_t>& rows, const Input<std::uint8_t>& color,
                                       const Input<std::uint8_t>& origin, const Input<std::uint8_t>& square,
                                       const Input<std::uint8_t>& piece) const {
    for (const std::size_t size : {color.size(), origin.size(), square.size(), piece.size()})
      if (size != rows.size()) throw UsageError("the columns of these tactics differ in length");
    const Buffer played(rows.size());
    const nb::tuple texts = texts_of(rows.size(), 5, [&](std::string& out, std::size_t at) {
      const Row& row = rows_.at(rows(at));
      Position before = row.position;
      if (Color(color(at)) != before.turn) pass(before);
      const Move move = described_move(before, {before.turn, origin(at), square(at), Piece(piece(at))});
      if (!move || Color(color(at)) != before.turn)
        throw Failure(fmt::format("row {} is damaged: one of its tactics is no legal move", numbers_[rows(at)]));
      out += to_uci(before, move);
      played.as<bool>()[at] = move == row.move;
    });
    return nb::make_tuple(texts, to_numpy(played, nb::dtype<bool>(), {rows.size()}));
  }

 private:
  std::vector<std::int64_t> numbers_;
  std::vector<Row> rows_;
};

// Takes exactly `wanted` of `among` candidates as they come, each with the same chance: Knuth's selection sampling.
class Draw {
 public:
  Draw(std::uint64_t wanted, std::uint64_t among, std::uint64_t seed, std::uint64_t salt)
      : wanted_(wanted), left_(among), key_(stir(stir(seed + 1) + salt)) {}

  // Which of the next candidates are taken.
  Output next(std::size_t candidates) {
    if (candidates > left_) throw Failure("the rows have changed while they were read");
    const Buffer taken(candidates);
    for (bool& is_taken : taken.as<bool>()) {
      is_taken = stir(key_ + left_) % left_ < wanted_;
      wanted_ -= is_taken ? 1 : 0;
      --left_;
    }
    return to_numpy(taken, nb::dtype<bool>(), {candidates});
  }

 private:
  std::uint64_t wanted_, left_, key_;
};

}  // namespace

void bind_flat_tables(nb::module_& core) {
  // pyarrow never lets go of a stream that is still open at exit, which nanobind would report as a bug.
  nb::set_leak_warnings(false);
  core.attr("mate_score") = mate_score;
  core.attr("viridithas_mate_score") = viridithas_mate_score;
  core.attr("min_viridithas_mate_score") = min_viridithas_mate_score;
  core.attr("highest_plain_score") = highest_plain_score;
  core.attr("piece_names") = std::ranges::to<std::vector<std::string>>(piece_names);
  core.def("usable_cores", usable_cores);
  core.def("printable", [](const nb::bytes& text) { return printable({text.c_str(), text.size()}); });
  nb::class_<TacticTests>(core, "TacticTests")
      .def(nb::init<std::vector<std::string>>())
      .def("need_moves", &TacticTests::need_moves);
  nb::class_<CheckedRows>(core, "CheckedRows")
      .def(nb::init<const Boards&, Input<std::uint16_t>, Input<std::uint16_t>, Input<std::uint16_t>,
                    Input<std::int64_t>>())
      .def("fens", &CheckedRows::fens)
      .def("moves", &CheckedRows::moves)
      .def("verdicts", &CheckedRows::verdicts)
      .def("tactic_moves", &CheckedRows::tactic_moves);
  nb::class_<Draw>(core, "Draw")
      .def(nb::init<std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t>())
      .def("next", &Draw::next);
}

}  // namespace forkscan
