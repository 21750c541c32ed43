#include "chess/fen_board.hpp"

#include <cstring>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "base/cpu.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "chess/fen.hpp"

namespace forkscan {
namespace {

// The board is first laid out as bytes, sixteen to a rank: eight squares, and then the slash, which is eight wide.
// A letter costs one store and one addition, and any mistake moves a slash or the end.
constexpr std::uint8_t slash_code = 0xFF, unknown_width = 121;
enum CodeBit : unsigned { black_bit = 3, white_bit, slash_bit = 7 };  // Bits 0 to 2 are the Piece.

struct BoardLetter {
  std::uint8_t code, width;
};

constexpr auto board_letters = [] {
  std::array<BoardLetter, 256> table{};
  table.fill({0, unknown_width});  // GCC 16 would zero default member values after the first assigned element.
  for (const Color color : both_colors)
    for (const Piece piece : all_pieces)
      table[letter_of(color, piece)] = {
          std::uint8_t(std::to_underlying(piece) | bit(color == Color::white ? white_bit : black_bit)), 1};
  for (std::uint8_t width = 1; width <= 8; ++width) table['0' + width] = {0, width};
  table['/'] = {slash_code, 8};
  return table;
}();

using LaidOut = std::array<std::uint8_t, 128>;

// The squares whose byte has the given bit.
template <unsigned Bit>
Bitboard squares_with(const LaidOut& bytes) {
  Bitboard squares = 0;
#ifdef __x86_64__
  for (std::size_t pair = 0; pair < 4; ++pair) {
    const auto* const ranks = reinterpret_cast<const __m128i*>(&bytes[32 * pair]);
    const __m128i both = _mm_unpacklo_epi64(_mm_loadl_epi64(ranks + 1), _mm_loadl_epi64(ranks));
    squares = squares << 16 | _mm_movemask_epi8(_mm_slli_epi64(both, 7 - Bit));
  }
#else
  // The multiplication gathers the lowest bit of each byte in the top byte.
  for (std::size_t rank = 0; rank < 8; ++rank) {
    Bitboard word = 0;
    std::memcpy(&word, &bytes[16 * rank], sizeof word);
    squares = squares << 8 | (word >> Bit & a_file) * 0x0102040810204080 >> 56;
  }
#endif
  return squares;
}

constexpr BoardLetter board_letter(char letter) { return board_letters[static_cast<unsigned char>(letter)]; }

[[noreturn, gnu::noinline]] void reject_board(std::string_view text) {
  if (!begins_with_board(text)) reject("not a FEN", text);
  const std::string_view board = take_word(text);
  if (std::ranges::any_of(board, [](char letter) { return board_letter(letter).width == unknown_width; }))
    reject("unknown letter in the FEN's board", board);
  reject("the FEN's board is not 8 ranks of 8 squares", board);
}

#ifdef __x86_64__
// A bit for each kind of letter in a board. The first six are those of each Piece, in either colour.
enum LetterKind : unsigned { digit_kind = 6, slash_kind };

// A vector instruction looks up 32 letters at once, but only in a table of sixteen entries. So each half of a
// letter's byte has such a table. The kinds that both halves allow are just the letter's own.
struct NibbleTables {
  std::array<std::uint8_t, 16> kinds_by_low, kinds_by_high;
  std::array<std::uint8_t, 16> covered_by_digit;  // A top bit for each square: 0b11100000 for '3'.
};

constexpr auto nibble_tables = [] {
  NibbleTables tables{};
  const auto add = [&](char letter, unsigned kind) {
    tables.kinds_by_low[letter % 16] |= bit(kind);
    tables.kinds_by_high[letter / 16] |= bit(kind);
  };
  for (const Color color : both_colors)
    for (const Piece piece : all_pieces) add(letter_of(color, piece), std::to_underlying(piece));
  add('/', slash_kind);
  for (char digit = '1'; digit <= '8'; ++digit) {
    add(digit, digit_kind);
    tables.covered_by_digit[digit - '0'] = 0xFF00 >> (digit - '0');
  }
  return tables;
}();

// A byte of 128 or more gives 0.
[[FORKSCAN_BIT_INSTRUCTIONS]] __m256i look_up(const std::array<std::uint8_t, 16>& table, __m256i bytes) {
  return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(&table))),
                             bytes);
}

[[FORKSCAN_BIT_INSTRUCTIONS]] __m256i kinds_of(__m256i letters) {
  const __m256i high_nibbles = _mm256_and_si256(_mm256_srli_epi16(letters, 4), _mm256_set1_epi8(15));
  return _mm256_and_si256(look_up(nibble_tables.kinds_by_low, letters),
                          look_up(nibble_tables.kinds_by_high, high_nibbles));
}

// A byte for each letter, with a bit for each square that it covers: three for '3', one for a piece, none for a slash.
[[FORKSCAN_BIT_INSTRUCTIONS]] __m256i squares_covered(__m256i letters) {
  const __m256i is_piece = _mm256_cmpgt_epi8(letters, _mm256_set1_epi8('9'));
  return look_up(nibble_tables.covered_by_digit, _mm256_blendv_epi8(letters, _mm256_set1_epi8(1), is_piece));
}

// A byte for each of 32 to 64 letters. The second vector ends where they do, so it may repeat some of the first.
struct LetterBytes {
  __m256i front, back;
  std::size_t back_start;

  // A bit for each letter: whether its byte has that bit.
  [[FORKSCAN_BIT_INSTRUCTIONS, nodiscard]] std::uint64_t with_bit(unsigned place) const {
    const int to_top = 7 - static_cast<int>(place);
    const std::uint32_t in_front = _mm256_movemask_epi8(_mm256_slli_epi16(front, to_top)),
                        in_back = _mm256_movemask_epi8(_mm256_slli_epi16(back, to_top));
    return in_front | std::uint64_t{in_back} << back_start;
  }
  [[FORKSCAN_BIT_INSTRUCTIONS, nodiscard]] LetterBytes mapped(__m256i (*map)(__m256i)) const {
    return {map(front), map(back), back_start};
  }
};

[[FORKSCAN_BIT_INSTRUCTIONS]] __m256i are_zero(__m256i bytes) {
  return _mm256_cmpeq_epi8(bytes, _mm256_setzero_si256());
}

// The last square that each letter covers. Packing the bits of eight letters end to end gives a bit for each square,
// and the top bit of a byte marks where its letter ends. What follows the 64th square is shifted out.
[[FORKSCAN_BIT_INSTRUCTIONS]] Bitboard last_squares(const LetterBytes& letters) {
  constexpr std::uint64_t top_bits = 0x8080808080808080;
  const LetterBytes covered = letters.mapped(squares_covered);
  std::array<std::uint64_t, 8> words;
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(&words[4]), _mm256_setzero_si256());
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(reinterpret_cast<char*>(&words) + letters.back_start), covered.back);
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(&words), covered.front);
  Bitboard ends = 0;
  for (std::size_t at = words.size(); at-- > 0;)
    ends = ends << std::popcount(words[at]) % 64 | _pext_u64(top_bits, words[at]);
  return ends;
}

// Maps sets of letters to sets of squares. A step is a letter that covers squares: a piece or a digit, but no slash.
// Squares are in the FEN's order, from a8. For the first three ranks of a board, with the lowest bit on the left:
//
//   letters         r3k2r/8/p7
//   steps           1111101011
//   ends            10011011 00000001 10000001
//
//   chosen          1000100000                    the rooks
//   among steps     10001000                      PEXT by `steps` drops the slashes
//   squares         10000001 00000000 00000000    PDEP by `ends` puts each step where it ends
struct LetterMap {
  std::uint64_t steps;  // A bit for each letter.
  Bitboard ends;        // The square on which each step ends.

  [[FORKSCAN_BIT_INSTRUCTIONS, nodiscard]] Bitboard squares(std::uint64_t chosen) const {
    const std::uint64_t among_steps = _pext_u64(chosen, steps);
    return _pdep_u64(among_steps, ends);
  }
};

// Reads a sound board of under 64 letters without a loop over them. For any other text it returns false.
[[FORKSCAN_BIT_INSTRUCTIONS]] bool take_board_at_once(std::string_view& text, Board& board) {
  if (text.size() < sizeof(__m256i)) return false;
  const std::size_t back_start = std::min(text.size() - sizeof(__m256i), sizeof(__m256i));
  const LetterBytes letters{_mm256_loadu_si256(reinterpret_cast<const __m256i*>(text.data())),
                            _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text.data() + back_start)), back_start};
  const LetterBytes kinds = letters.mapped(kinds_of);
  const std::uint64_t strangers = kinds.mapped(are_zero).with_bit(7);
  if (strangers == 0) return false;
  const std::size_t length = std::countr_zero(strangers);
  const std::uint64_t field = bit(length) - 1;
  const std::uint64_t slashes = field & kinds.with_bit(slash_kind), digits = field & kinds.with_bit(digit_kind);
  // last_squares() needs any eight letters of the field, or across its end, to cover less than 64 squares.
  const bool has_digits_in_a_row = (digits & digits >> 1) != 0;
  if (text[length] != ' ' || std::popcount(slashes) != 7 || has_digits_in_a_row) return false;

  // Every rank has eight squares if all steps end on the board, and the last of each rank on the h-file.
  const LetterMap map{field & ~slashes, last_squares(letters)};
  const std::uint64_t last_of_ranks = (slashes | bit(length)) >> 1;
  if (std::popcount(map.steps) != std::popcount(map.ends) || map.squares(last_of_ranks) != whole_file(7)) return false;

  Bitboard occupied = 0;
  for (const Piece piece : all_pieces) {
    board[piece] = flip_ranks(map.squares(kinds.with_bit(std::to_underlying(piece))));
    occupied |= board[piece];
  }
  constexpr unsigned lower_case_bit = 5;
  board[Color::black] = occupied & flip_ranks(map.squares(letters.with_bit(lower_case_bit)));
  board[Color::white] = occupied & ~board[Color::black];
  text.remove_prefix(length);
  return true;
}
#endif

}  // namespace

[[gnu::noinline]] void take_board_by_letter(std::string_view& text, Board& board) {
  constexpr std::size_t longest = 64 + 7;
  LaidOut bytes{};
  unsigned end = 0;
  std::size_t length = 0;
  for (const char letter : text.substr(0, longest)) {
    if (is_space(letter)) break;
    bytes[end % bytes.size()] = board_letter(letter).code;
    end += board_letter(letter).width;
    ++length;
  }
  std::uint8_t slashes = slash_code;
  for (std::size_t rank = 0; rank < 7; ++rank) slashes &= bytes[16 * rank + 8];
  if (end != 120 || slashes != slash_code || squares_with<slash_bit>(bytes) != 0 ||
      (length < text.size() && !is_space(text[length])))
    reject_board(text);
  text.remove_prefix(length);

  const Bitboard ones = squares_with<0>(bytes), twos = squares_with<1>(bytes), fours = squares_with<2>(bytes);
  board.by_color = {squares_with<white_bit>(bytes), squares_with<black_bit>(bytes)};
  board.by_piece = {board.occupied() & ~(ones | twos | fours),
                    ones & ~(twos | fours),
                    twos & ~ones,
                    twos & ones,
                    fours & ~ones,
                    fours & ones};
}

bool take_usual_board([[maybe_unused]] std::string_view& text, [[maybe_unused]] Board& board) {
#ifdef __x86_64__
  if (has_fast_pext) return take_board_at_once(text, board);
#endif
  return false;
}

void take_board(std::string_view& text, Board& board) {
  if (!take_usual_board(text, board)) take_board_by_letter(text, board);
}

bool begins_with_board(std::string_view text) {
  // Tables ask this of every row, and a table of bytes spares a branch for each letter.
  static constexpr auto in_word = [] {
    std::array<bool, 256> set{};
    for (char letter = '/'; letter <= 'z'; ++letter)
      set[letter] = is_letter(letter) || is_digit(letter) || letter == '/';
    return set;
  }();
  const std::string_view word =
      take_while(text, [](char letter) { return in_word[static_cast<unsigned char>(letter)]; });
  return std::ranges::count(word, '/') >= 5 && word[0] != '/';
}

}  // namespace forkscan
