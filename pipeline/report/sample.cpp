#include "report/sample.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <numeric>

#include "base/cpu.hpp"

namespace forkscan::report {
namespace {

constexpr std::uint64_t highest_hash = std::numeric_limits<std::uint64_t>::max();

// The most rows that one source may give, if all are to give no more than `budget`.
std::uint64_t equal_share(const std::vector<SourceSample>& sources, std::uint64_t budget) {
  std::vector<std::uint64_t> sizes;
  for (const SourceSample& source : sources) sizes.push_back(source.rows);
  std::ranges::sort(sizes);
  for (std::size_t left = sizes.size(); const std::uint64_t size : sizes) {
    if (size > budget / left) return budget / left;
    budget -= size;
    --left;
  }
  return highest_hash;
}

// Among thousands of sources an equal share is too little to judge one by, so the budget may grow eightfold.
std::uint64_t quota_within(const std::vector<SourceSample>& sources, std::uint64_t budget) {
  constexpr std::uint64_t enough = 2000;
  return std::max(equal_share(sources, budget), std::min(enough, equal_share(sources, 8 * budget)));
}

// About `quota` of `rows` hashes are no higher than this.
std::uint64_t hash_limit(std::uint64_t quota, std::uint64_t rows) {
  return quota >= rows ? highest_hash : highest_hash / rows * quota;
}

Board board_of(const PieceSets& sets, Color turn) {
  Board board{.turn = turn};
  for (std::size_t piece = 0; piece < 6; ++piece) {
    board.by_piece[piece] = sets[piece] | sets[6 + piece];
    board.by_color[0] |= sets[piece];
    board.by_color[1] |= sets[6 + piece];
  }
  return board;
}

PositionKey key_of(const Board& board, int pieces) {
  using enum Piece;
  // Three sets tell the six pieces apart, and a fourth whose they are.
  const std::array sets{board[pawn] | board[bishop] | board[queen], board[knight] | board[bishop] | board[king],
                        board[rook] | board[queen] | board[king], board[board.turn]};
  std::uint64_t hash = 1;
  for (const Bitboard set : sets) hash = stir(hash ^ (board.turn == Color::white ? set : flip_ranks(set)));
  return hash << 1 | (pieces >= fewest_telling_pieces && pieces <= most_telling_pieces ? 1 : 0);
}

class Sampler {
 public:
  Sampler(const Dataset& dataset, std::uint64_t rows) : dataset_(dataset) {
    sample_.sources.resize(dataset.header().origins.size());
    count_rows();
    const std::uint64_t row_quota = quota_within(sample_.sources, rows);
    const std::uint64_t position_quota = quota_within(sample_.sources, 2 * rows);
    for (SourceSample& source : sample_.sources) {
      row_limits_.push_back(hash_limit(row_quota, source.rows));
      source.highest_key = hash_limit(position_quota, source.rows);
      source.taken.reserve(std::min(source.rows, row_quota) / 50 * 51);
      most_positions_ += std::min(source.rows, position_quota) / 4 * 5;
    }
    sample_.positions.reserve(most_positions_ + rows_per_chunk);
  }

  Sample take() && {
    tbb::parallel_for(std::size_t{0}, dataset_.stretches(), [&](std::size_t stretch) { take_from(stretch); });
    tbb::parallel_sort(sample_.positions);
    drop_equal_neighbours();
    tbb::parallel_for(std::size_t{0}, sample_.sources.size(), [&](std::size_t source) {
      std::ranges::sort(sample_.sources[source].taken, {}, &SampledRow::number);
    });
    return std::move(sample_);
  }

 private:
  // The quotas need each source's size first, and /source/file alone is cheap to read.
  void count_rows() {
    std::vector<std::uint64_t>& sizes = sample_.first_rows;
    sizes.resize(dataset_.stretches());
    tbb::parallel_for(std::size_t{0}, sizes.size(), [&](std::size_t index) {
      const auto [file, begin, end] = dataset_.stretch(index);
      const Buffer sources =
          file->read_columns(begin, end, std::array<std::size_t, 1>{Schema::file}, PartChunks::drop)[0];
      sizes[index] = end - begin;
      const std::scoped_lock lock(mutex_);
      for (const std::uint32_t source : sources.as<std::uint32_t>()) ++sample_.sources.at(source).rows;
    });
    std::exclusive_scan(sizes.begin(), sizes.end(), sizes.begin(), std::uint64_t{0});
  }

  // It reads the bare columns: making and checking a Row of each would take several times as long.
  void take_from(std::size_t index) {
    static constexpr std::array<std::size_t, 7> wanted{Schema::pieces, Schema::turn, Schema::fullmove, Schema::score,
                                                       Schema::result, Schema::file, Schema::offset};
    const auto [file, begin, end] = dataset_.stretch(index);
    const std::vector<Buffer> columns = file->read_columns(begin, end, wanted, PartChunks::drop);
    const auto piece_sets = columns[0].as<PieceSets>();
    const auto turns = columns[1].as<std::uint8_t>();
    const auto fullmoves = columns[2].as<std::uint16_t>();
    const auto scores = columns[3].as<std::int16_t>();
    const auto results = columns[4].as<std::int8_t>();
    const auto sources = columns[5].as<std::uint32_t>();
    const auto offsets = columns[6].as<std::uint64_t>();

    std::vector<HeldPosition> all(sources.size());
    std::vector<std::pair<std::uint32_t, SampledRow>> taken;
    tuned_to_cpu([&] {
      for (std::size_t at = 0; at < all.size(); ++at) {
        const Board board = board_of(piece_sets[at], Color(turns[at] & 1));
        const auto pieces = static_cast<std::uint8_t>(count(board.occupied()));
        all[at] = {key_of(board, pieces), sources[at]};
        const std::uint64_t row = sample_.first_rows[index] + at;
        if (stir(row + 1) > row_limits_[sources[at]]) continue;
        const unsigned ply = ply_of({board, 0, std::max<std::uint16_t>(fullmoves[at], 1)});
        taken.emplace_back(
            sources[at], SampledRow{all[at].key, row, offsets[at], ply, scores[at],
                                    static_cast<std::int16_t>(material_lead(board)), results[at], pieces, board.turn});
      }
    });

    const std::scoped_lock lock(mutex_);
    for (const auto& [source, row] : taken) sample_.sources[source].taken.push_back(row);
    for (const HeldPosition& held : all) {
      SourceSample& source = sample_.sources[held.source];
      source.telling_rows += is_telling(held.key) ? 1 : 0;
      if (held.key <= source.highest_key) sample_.positions.push_back(held);
    }
    // One position may fill a whole source, and come in with every row.
    if (sample_.positions.size() > most_positions_) {
      std::ranges::sort(sample_.positions);
      drop_equal_neighbours();
      most_positions_ = std::max(most_positions_, sample_.positions.size() / 4 * 5);
    }
  }

  void drop_equal_neighbours() {
    std::vector<HeldPosition>& positions = sample_.positions;
    positions.erase(std::ranges::unique(positions).begin(), positions.end());
  }

  const Dataset& dataset_;
  Sample sample_;
  std::vector<std::uint64_t> row_limits_;  // By source: a row is taken if its number's hash is no higher.
  std::size_t most_positions_ = rows_per_chunk;
  std::mutex mutex_;
};

}  // namespace

Sample take_sample(const Dataset& dataset, std::uint64_t rows) { return Sampler(dataset, rows).take(); }

}  // namespace forkscan::report
