// A uniform shuffle of any number of rows, in bounded memory.
//
// Each row gets a random key, by its number, and the rows come out in the order of their keys. They are dealt onto 256
// piles by the key's first eight bits. When a pile's turn comes it is dealt again by the next bits, until the piles are
// as small as a slice. What does not fit into memory waits in one file.
#pragma once

#include <optional>

#include "chess/metadata.hpp"
#include "shuffle/random_words.hpp"
#include "shuffle/spill_file.hpp"

namespace forkscan {

// Rows whose keys begin alike, and so come out together. Any thread may put them in order.
struct SmallPile {
  std::vector<KeyedRow> rows;
  unsigned shared_bits = 0;

  // Their metadata, if any, goes into the table, which must be empty.
  [[nodiscard]] std::vector<Row> in_order(MetadataTable& metadata) const;
};

class Shuffler {
 public:
  struct Limits {
    std::size_t memory = 0;        // In bytes. Neither the order nor the small piles depend on it.
    std::size_t pile_rows = 4096;  // The most that a small pile has on average. The order does not depend on it.
  };

  // If it needs a file, it makes one in `folder`.
  Shuffler(std::uint64_t seed, Limits limits, fs::path folder);

  void add(std::span<const Row> rows, const MetadataTable& metadata = {});
  // Call it only after the last add(). False once all rows have been given.
  bool next(SmallPile& small);

 private:
  using Block = std::vector<KeyedRow>;

  // In no particular order.
  struct Pile {
    unsigned shared_bits = 0;
    Block open;
    std::vector<Block> held;
    std::vector<SpillFile::Slot> spilled;
  };

  void put(const KeyedRow& row, Pile& pile);
  void close_block(Pile& pile);
  template <class Take>
  void take_blocks(Pile pile, Take take);
  void deal(Pile pile, unsigned bits);

  RandomWords keys_;
  Limits limits_;
  fs::path folder_;
  std::size_t block_rows_, held_blocks_ = 0;
  bool is_giving_ = false;
  std::uint64_t rows_ = 0;
  std::vector<Pile> piles_;  // The last has the lowest keys, and is the next to go.
  std::optional<SpillFile> file_;
};

}  // namespace forkscan
