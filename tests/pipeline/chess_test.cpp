#include "chess/fen_board.hpp"
#include "chess/setup.hpp"
#include "pipeline/support.hpp"
#include "reference/rules.hpp"

namespace forkscan {
namespace {

std::uint64_t perft(const Position& position, int depth) {
  const MoveList moves = legal_moves(position);
  std::uint64_t leaves = depth == 1 ? moves.size() : 0;
  if (depth > 1)
    for (const Move move : moves) leaves += perft(after(position, move), depth - 1);
  return leaves;
}

TEST(Moves, PerftGivesThePublishedCounts) {
  EXPECT_EQ(perft(start_position(), 4), 197'281U);
  EXPECT_EQ(perft(parse_fen("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"), 4), 4'085'603U);
  EXPECT_EQ(perft(parse_fen("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -"), 5), 674'624U);
  EXPECT_EQ(perft(parse_fen("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -"), 4), 422'333U);
  EXPECT_EQ(perft(parse_fen("bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf -"), 4), 326'672U);
}

TEST(Moves, AgreeWithTheReferenceAndSurviveBeingWritten) {
  for (const reference::Game& game : reference::random_games(1500, 2)) {
    const Position position = parse_fen(game.fen());
    SCOPED_TRACE(game.fen());
    ASSERT_EQ(parse_fen(to_fen(position)), position);
    ASSERT_EQ(legal_moves(position).size(), game.legal_moves().size());
    for (const reference::Move known : game.legal_moves()) {
      const Move move(known.from, known.to, Piece(std::string_view(" nbrq").find(known.promotion)));
      ASSERT_TRUE(is_legal(position, move));
      ASSERT_EQ(Board(after(position, move)), Board(parse_fen(game.after(known).fen())));
      ASSERT_EQ(parse_move(position, to_san(position, move)), move);
      ASSERT_EQ(parse_move(position, to_uci(position, move)), move);
    }
  }
}

TEST(Moves, IsLegalAcceptsNoOtherBits) {
  for (const reference::Game& game : reference::random_games(40, 3)) {
    const Position position = parse_fen(game.fen());
    std::size_t legal = 0;
    for (unsigned bits = 0; bits <= 0xFFFF; ++bits)
      legal += is_legal(position, Move(bits & 63, bits >> 6 & 63, Piece(bits >> 12))) ? 1 : 0;
    ASSERT_EQ(legal, game.legal_moves().size()) << game.fen();
  }
}

TEST(Fen, DropsRightsThatTheBoardDoesNotSupport) {
  const auto normal = [](std::string_view fen) { return to_fen(parse_fen(fen)); };
  EXPECT_EQ(normal("4k3/8/8/8/8/8/8/R3K3 w KQkq e6"), "4k3/8/8/8/8/8/8/R3K3 w Q - 0 1");
  EXPECT_EQ(normal("8/8/8/8/k2pP2R/8/8/7K b - e3 0 1"), "8/8/8/8/k2pP2R/8/8/7K b - - 0 1");
  EXPECT_EQ(normal("8/k7/8/8/3pP3/8/8/6BK b - e3 3 9"), "8/k7/8/8/3pP3/8/8/6BK b - e3 3 9");
  EXPECT_EQ(parse_fen("3k4/8/8/8/8/8/8/1K2R1R1 w K -").castling, bit(6));
  EXPECT_EQ(normal("3k4/8/8/8/8/8/8/1K2R1R1 w E -"), "3k4/8/8/8/8/8/8/1K2R1R1 w E - 0 1");
}

TEST(Fen, NamesWhatIsWrong) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"hello", "not a FEN"},
           {"4k3/8/8/8/8/8/8/4K2 w - -", "8 ranks of 8"},
           {"4k4/7/8/8/8/8/8/4K3 w - -", "8 ranks of 8"},
           {"4k3//8/8/8/8/8/8/4K3 w - -", "8 ranks of 8"},
           {"4k3/8/8/8/8/8/8/4X3 w - -", "unknown letter"},
           {"4k3/8/8/8/8/8/8/4K3 w", "lacks fields"},
           {"4k3/8/8/8/8/8/8/4K3 x - -", "side to move"},
           {"4k3/8/8/8/8/8/8/4K3 w Z -", "castling"},
           {"4k3/8/8/8/8/8/8/4K3 w - e9", "en-passant"},
           {"4k3/8/8/8/8/8/8/4K3 w - - 0 70000", "above 65535"},
           {"4k3/8/8/8/8/8/8/4K3 w - - -1 1", "stray text"},
           {"8/8/8/8/8/8/8/4K3 w - -", "one king"},
           {"4k3/8/8/8/8/8/8/P3K3 w - -", "end rank"},
           {"4k3/8/8/8/8/8/8/K3R3 w - -", "just moved is in check"},
           {"rnbqkbnr/pppppppp/8/8/8/P7/PPPPPPPP/RNBQKBNR w - -", "more than 32"}})
    EXPECT_TRUE(mentions(message_of<BadRecord>([fen = text] { parse_fen(fen); }), cause));
}

TEST(Fen, RefusesAnyExtraByteInTheBoard) {
  for (int byte = 0; byte < 256; ++byte)
    EXPECT_THROW(parse_fen(fmt::format("4k3/8/8/3{}5/8/8/8/4K3 w - -", static_cast<char>(byte))), BadRecord) << byte;
}

// The board and the length of what is left, or nothing.
std::optional<std::pair<Board, std::size_t>> board_by(decltype(take_board) take, std::string_view text) {
  Board board;
  try {
    take(text, board);
  } catch (const BadRecord&) {
    return std::nullopt;
  }
  return std::pair(board, text.size());
}

TEST(Fen, BothWaysOfReadingABoardAgreeAfterAnyOneChange) {
  for (const std::string fen :
       {"r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -",
        "r1b1k1n1/1n1q1b1r/p1p1p1p1/1p1p1p1p/P1P1P1P1/1P1P1P1P/R1B1K3/8 w"}) {
    ASSERT_TRUE(board_by(take_board, fen));
    for (std::size_t at = 0; at + 1 < fen.size(); ++at) {
      std::vector changed{fen.substr(0, at + 1), std::string(fen).erase(at, 1), fen};
      std::swap(changed.back()[at], changed.back()[at + 1]);
      for (const char letter : std::string_view("0129/8pPkZaoO?_\t \x7f\x80\xf0\x10")) {
        changed.push_back(std::string(fen).replace(at, 1, 1, letter));
        changed.push_back(std::string(fen).insert(at, 1, letter));
      }
      for (const std::string& text : changed)
        ASSERT_EQ(board_by(take_board, text), board_by(take_board_by_letter, text)) << text;
    }
  }
}

TEST(San, RefusesAmbiguousAndIllegalMoves) {
  const Position queens = parse_fen("7k/8/8/8/Q1Q5/8/Q7/6K1 w - -");
  const auto complaint = [](const Position& position, std::string_view san) {
    return message_of<BadRecord>([&] { parse_move(position, san); });
  };
  EXPECT_EQ(complaint(queens, "Qab3"), "ambiguous move: 'Qab3'");
  EXPECT_EQ(complaint(queens, "Q4b3"), "ambiguous move: 'Q4b3'");
  EXPECT_EQ(to_uci(queens, parse_move(queens, "Qa4b3")), "a4b3");
  for (const char* san : {"e5", "exd3", "Ke2", "O-O", "Nd2", "e4=Q", "Nf3=Q", "e2e5"})
    EXPECT_TRUE(mentions(complaint(start_position(), san), "illegal move"));
  for (const char* san : {"", "+", "N", "Sf3", "e9", "Nff33"})
    EXPECT_TRUE(mentions(complaint(start_position(), san), "unreadable move"));
  EXPECT_TRUE(mentions(complaint(parse_fen("7k/P7/8/8/8/8/8/K7 w - -"), "a8"), "illegal move"));
}

TEST(Setup, TakesMovesAfterAFenOrTheStart) {
  const std::string after_nf3 = "rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 1 2";
  for (const std::string& text :
       Lines{"startpos e4 e5 Nf3", "startpos 1.e4 1…e5 ♘f3", "position startpos moves e2e4 e7e5 g1f3",
             "startpos 1.e4 1... e5 2. Nf3", "position fen " + after_e4 + " moves e7e5 g1f3",
             after_e4 + " 1...e5 2.Nf3", after_nf3})
    EXPECT_EQ(to_fen(parse_setup(text)), after_nf3) << text;
  EXPECT_EQ(parse_setup("startpos"), start_position());
  EXPECT_EQ(to_fen(parse_setup("4k3/8/8/8/8/8/8/4K2R w K - 0-0")), "4k3/8/8/8/8/8/8/5RK1 b - - 1 1");
  EXPECT_EQ(to_fen(parse_setup("4k3/8/8/8/8/8/8/4K2R w moves Kd1")), "4k3/8/8/8/8/8/8/3K3R b - - 1 1");
  EXPECT_EQ(message_of<BadRecord>([] { parse_setup("startpos e4 e5 Nf3 Nf3"); }), "illegal move: '2... Nf3'");
}

}  // namespace
}  // namespace forkscan
