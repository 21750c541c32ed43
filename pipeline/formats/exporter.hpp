// What a format needs if datasets are to be exported to it.
#pragma once

#include <memory>

#include "chess/row.hpp"

namespace forkscan {

class Exporter {
 public:
  Exporter() = default;
  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;
  virtual ~Exporter() = default;

  // Appends to `out`, perhaps later. The row has all that the format needs.
  virtual void add(const Row& row, const Origin& origin, std::string& out) = 0;
  virtual void finish(std::string& /*out*/) {}
  // Whether a row's bytes depend on the rows before it. If not, each thread may have an exporter of its own.
  [[nodiscard]] virtual bool joins_rows() const { return false; }
};

struct ExportFormat {
  enum Trait : unsigned {
    needs_score = 1,
    needs_result = 2,
    needs_standard_castling = 4,
    keeps_tree_samples = 8,
    omits_rows_without_move = 16
  };

  std::unique_ptr<Exporter> (*open)() = nullptr;  // Null where the format is only read.
  std::string_view score_unit;                    // The one that its readers expect.
  unsigned traits = 0;
  unsigned most_plies = 0;                                 // 0 where it holds no ply.
  const char* (*own_objection)(const Row& row) = nullptr;  // To what the traits do not cover.

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
  // Why the format cannot hold `row`, or null. A missing score is no objection: such rows are just left out.
  [[nodiscard]] const char* objection(const Row& row) const;
};

template <class Kind>
std::unique_ptr<Exporter> make_exporter() {
  return std::make_unique<Kind>();
}

constexpr std::int16_t stockfish_score(const Row& row) {
  return row.score == no_score ? stockfish_no_score : row.score;
}

// Stockfish's formats have no mark for a missing result. A tree sample, whose result no trainer uses, is written as a
// draw.
constexpr std::int8_t get_stockfish_result(const Row& row) { return is_tree_sample(row) ? std::int8_t{0} : row.result; }
constexpr unsigned get_stockfish_ply(const Row& row) {
  return is_tree_sample(row) ? tree_sample_ply : ply_of(row.position);
}

// Whether a reader that plays the move of `previous` arrives at `row`, in the same game. The counters are compared too,
// as it derives them.
bool continues_game(const Row& previous, const Row& row, const Origin& origin);

// Sixteen bytes with `code(square)` in four bits for each occupied square, from a1.
template <class Code>
void append_nibbles(std::string& out, Bitboard occupied, Code code) {
  std::array<char, 16> bytes{};
  for (unsigned half = 0; const Square square : SquaresOf(occupied)) {
    bytes[half / 2] = static_cast<char>(bytes[half / 2] | code(square) << (4 * (half % 2)));
    ++half;
  }
  out.append(bytes.data(), bytes.size());
}

}  // namespace forkscan
