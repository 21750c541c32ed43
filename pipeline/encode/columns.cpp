#include "encode/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "encode/computed.hpp"
#include "encode/metadata_columns.hpp"
#include "names.hpp"

namespace forkscan {
namespace {

// Takes an entry's type apart into that of its numbers and its shape.
template <class Entry>
struct Anatomy {
  static constexpr NumberType type{sizeof(Entry), std::is_signed_v<Entry>};
};
template <class Inner, std::size_t Size>
struct Anatomy<std::array<Inner, Size>> : Anatomy<Inner> {};

// A strip's offsets count from its own first row. A block's go on from the strip before, and share its last entry.
void append_offsets(std::span<const std::uint32_t> offsets, GrowingBuffer& out) {
  const auto earlier = out.written().as<std::uint64_t>();
  const std::uint64_t base = earlier.empty() ? 0 : earlier.back();
  if (!earlier.empty()) offsets = offsets.subspan(1);
  std::ranges::transform(offsets, out.extend<std::uint64_t>(offsets.size()).begin(),
                         [base](std::uint32_t offset) { return base + offset; });
}

class SchemaBuilder {
 public:
  explicit SchemaBuilder(std::vector<Column>& columns) : columns_(columns) {}

  // `items(computed)` is a range, and `get` gives the column's entry for one of its items.
  template <class Items, class Get>
  Column& add(std::string path, std::string meaning, Items items, Get get, std::vector<std::size_t> shape = {}) {
    using Entry = std::remove_cvref_t<std::invoke_result_t<Get, decltype(items(std::declval<const Computed&>())[0])>>;
    const auto append = [=](const Computed& computed, GrowingBuffer& out) {
      std::ranges::transform(items(computed), out.extend<Entry>(items(computed).size()).begin(), get);
    };
    return columns_.emplace_back(
        Column{std::move(path), std::move(meaning), Anatomy<Entry>::type, std::move(shape), false, group_, append});
  }

  template <class Get>
  void add_for_rows(std::string path, std::string meaning, Get get, std::vector<std::size_t> shape = {}) {
    group_.reset();
    add(
        std::move(path), std::move(meaning), [](const Computed& computed) { return computed.rows; }, get,
        std::move(shape));
  }

  // Adds a group's offsets, and returns the items for its other columns. `rows(computed)` is a Ragged.
  template <class Rows>
  auto begin_group(const std::string& group, Rows rows) {
    columns_.push_back(
        {.path = group + "/offsets",
         .meaning = "row i owns the entries from offsets[i] up to offsets[i + 1] of this group's other datasets",
         .type = Anatomy<std::uint64_t>::type,
         .is_offsets = true,
         .append = [=](const Computed& computed, GrowingBuffer& out) { append_offsets(rows(computed).offsets, out); }});
    group_ = columns_.size() - 1;
    return [=](const Computed& computed) { return std::span(rows(computed).values); };
  }

  // The columns that tactics and mate threats share.
  template <class Items>
  void add_move_columns(const std::string& group, Items items) {
    add(group + "/color", "the side that moves: 0 White, 1 Black", items, [](const auto& move) { return move.color; });
    add(group + "/origin", "the square that the piece leaves, a1 = 0 to h8 = 63; in castling the king's", items,
        [](const auto& move) { return move.origin; });
    add(group + "/square", "where the piece lands; in castling the rook", items,
        [](const auto& move) { return move.square; });
    add(group + "/piece", "what stands on that square afterwards: 0 to 5 for P N B R Q K", items,
        [](const auto& move) { return move.piece; });
    add(group + "/targets", "bitboard of the enemy pieces attacked directly or by discovery", items,
        [](const auto& move) { return move.targets; });
  }

 private:
  std::vector<Column>& columns_;
  std::optional<std::size_t> group_;
};

// In the order of Schema::RowColumn.
void add_row_columns(SchemaBuilder& schema) {
  schema.add_for_rows("positions/pieces",
                      "bitboards by colour (White, Black) and piece (P N B R Q K); a1 is bit 0, h8 bit 63",
                      [](const Row& row) { return piece_sets(row.position); }, {2, 6});
  schema.add_for_rows("positions/turn", "the side to move: 0 White, 1 Black",
                      [](const Row& row) { return row.position.turn; });
  schema.add_for_rows("positions/castling", "bitboard of the rooks that may castle",
                      [](const Row& row) { return row.position.castling; });
  schema.add_for_rows("positions/en_passant", "the target square if a capture there is legal, else 64",
                      [](const Row& row) { return row.position.en_passant; });
  schema.add_for_rows("positions/halfmove", "plies since a capture or pawn move; 0 where the input has none",
                      [](const Row& row) { return row.position.halfmove; });
  schema.add_for_rows("positions/fullmove", "the move number; 1 where the input has none",
                      [](const Row& row) { return row.position.fullmove; });
  schema.add_for_rows("labels/score",
                      "for the side to move, in the source's unit; mate in n plies +-(32000 - n); -32768 none",
                      [](const Row& row) { return row.score; });
  schema.add_for_rows("labels/result", "for the side to move: 1 win, 0 draw, -1 loss; -128 none",
                      [](const Row& row) { return row.result; });
  schema.add_for_rows(
      "labels/move",
      "origin + 64 destination + 4096 promotion (1 to 4 for N B R Q); castling is king takes rook; 0 none",
      [](const Row& row) { return row.move.bits; });
  schema.add_for_rows("source/file", "index into /source/paths", [](const Row& row) { return row.file; });
  schema.add_for_rows("source/offset", "byte offset, after decompression, of the row's line, game, chain or record",
                      [](const Row& row) { return row.offset; });
}

void add_feature_columns(SchemaBuilder& schema, const FeatureSet& set, std::size_t place) {
  const std::string group = fmt::format("features/{}", set.name);
  const auto add_indices = [&](auto items, auto get) {
    schema.add(group + "/indices", "each active input's index in White's view and in Black's", items, get, {2});
  };
  if (set.encode == nullptr)
    return add_indices(schema.begin_group(group, [](const Computed& all) -> auto& { return all.results.forks; }),
                       std::identity());
  const auto items = schema.begin_group(group, [place](const Computed& all) -> auto& { return all.features[place]; });
  if (set.size > 1U << 16) add_indices(items, std::identity());
  else
    add_indices(items,
                [](Feature wide) { return Views<std::uint16_t>{std::uint16_t(wide[0]), std::uint16_t(wide[1])}; });
}

void add_tactic_columns(SchemaBuilder& schema, bool proved) {
  const auto items = schema.begin_group("tactics", [](const Computed& all) -> auto& { return all.results.tactics; });
  schema.add_move_columns("tactics", items);
  auto flags = std::ranges::to<std::vector<std::string>>(flag_names);
  if (!proved) std::erase(flags, "PROVEN");
  schema.add("tactics/flags", "from bit 0: " + fmt::to_string(fmt::join(flags, " ")), items,
             [](const Tactic& tactic) { return tactic.flags; });
  schema.add("tactics/gain", "the worth, in pawns, of the second best target of a double attack", items,
             [](const Tactic& tactic) { return tactic.gain; });
  if (!proved) return;
  const auto payoffs = [](const Computed& all) { return std::span(all.results.payoffs.values); };
  schema
      .add("tactics/payoff", "what the move wins against every reply, in pawns; 100 is a mate", payoffs,
           std::identity())
      .is_newer = true;
}

Column plane_column(const PlaneName& plane) {
  const auto append = [&plane](const Computed& computed, GrowingBuffer& buffer) {
    Bitboard* out = buffer.extend<Bitboard>(computed.rows.size() * 2 * plane.count).data();
    for (std::size_t row = 0; row < computed.rows.size(); ++row)
      for (const Color color : both_colors)
        for (std::size_t piece = 0; piece < plane.count; ++piece)
          *out++ = computed.results.planes.at(row, color, plane.first + Piece(piece));
  };
  std::vector<std::size_t> shape{2, plane.count};
  if (plane.count == 1) shape.pop_back();
  return {fmt::format("planes/{}", plane.name),
          fmt::format("bitboards by colour: {}", plane.meaning),
          Anatomy<Bitboard>::type,
          shape,
          false,
          std::nullopt,
          append};
}

void remove_column(std::vector<Column>& columns, std::size_t at) {
  columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(at));
  for (Column& column : columns)
    if (column.offsets > at) --*column.offsets;
}

void encode_rows(const FeatureSet& set, std::span<const Row> rows, const Results& proofs, Ragged<Feature>& out) {
  out.clear();
  std::vector<Feature> active(set.most_active);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    out.values.insert(out.values.end(), active.data(), set.encode_row(rows[at].position, proofs, at, active.data()));
    out.end_row();
  }
}

// The result lasts until this thread's next call.
const Computed& compute_strip(const Content& content, std::span<const Row> rows, const MetadataTable& metadata,
                              Isa isa) {
  thread_local Batch batch;
  thread_local Computed computed;
  computed.rows = rows;
  computed.metadata = &metadata;
  const bool forks = std::ranges::contains(content.features, "forks");
  const bool needs_proofs = std::ranges::any_of(
      content.features, [](const std::string& name) { return feature_set(name).from_proofs != nullptr; });
  if (forks || needs_proofs || content.planes || content.tactics != Level::none || content.mate_threats) {
    batch.clear();
    for (const Row& row : rows) batch.push_back(row.position);
    evaluate(batch, {content.planes, content.tactics, forks, isa, content.prove}, computed.results);
  }

  // A set's proofs are those of the WINNING moves, whichever moves are stored.
  thread_local Results own_proofs;
  const bool has_proofs = content.prove && content.tactics == Level::winning;
  if (needs_proofs && !has_proofs) evaluate(batch, with_proofs({.isa = isa}), own_proofs);

  computed.features.resize(content.features.size());
  for (std::size_t place = 0; place < content.features.size(); ++place)
    if (const FeatureSet& set = feature_set(content.features[place]); set.encode != nullptr)
      encode_rows(set, rows, has_proofs ? computed.results : own_proofs, computed.features[place]);
  if (content.mate_threats) find_mate_threats(batch, isa, computed.mate_threats);
  return computed;
}

}  // namespace

void validate(const Content& content) {
  if (content.prove && content.tactics == Level::none)
    throw UsageError("there are no moves to prove with tactics none; choose winning, safe or all");
  for (const std::string& name : content.features)
    if (std::ranges::count(content.features, feature_set(name).name) > 1)
      throw UsageError(fmt::format("the feature set {} is named twice", excerpt(name)));
  validate_tags(content.tags);
}

std::size_t Column::entry_size() const {
  return std::accumulate(shape.begin(), shape.end(), type.size, std::multiplies());
}

Schema::Schema(Content content, const std::function<bool(const std::string&)>& is_stored)
    : content_(std::move(content)) {
  validate(content_);
  SchemaBuilder schema(columns_);
  add_row_columns(schema);
  for (const auto& [index, name] : std::views::enumerate(content_.features))
    add_feature_columns(schema, feature_set(name), index);
  if (content_.tactics != Level::none) add_tactic_columns(schema, content_.prove);
  if (content_.mate_threats) {
    const auto items =
        schema.begin_group("mate_threats", [](const Computed& all) -> auto& { return all.mate_threats; });
    schema.add_move_columns("mate_threats", items);
    schema.add("mate_threats/mating_squares", "bitboard of the squares on which the threatened mates land", items,
               [](const MateThreat& threat) { return threat.mating_squares; });
  }
  if (content_.planes) columns_.append_range(plane_names | std::views::transform(plane_column));
  for (std::size_t at = columns_.size(); is_stored && at-- > 0;)
    if (columns_[at].is_newer && !is_stored(columns_[at].path)) remove_column(columns_, at);
  if (content_.metadata) add_metadata_columns(content_.tags, columns_);
}

std::size_t Schema::first_metadata_column() const {
  return columns_.size() - (content_.metadata ? metadata_column_count(content_.tags.size()) : 0);
}

Block Schema::compute(std::span<const Row> rows, Isa isa, const MetadataTable& metadata) const {
  // The rows, boards and results of a strip stay in the nearest caches until all its columns are written. Searches need
  // more rows than that to keep their lanes busy.
  constexpr std::size_t short_strip = 256;
  const std::size_t strip = content_.prove || content_.mate_threats ? Batch::max_size : short_strip;
  const std::size_t strips = std::max<std::size_t>((rows.size() + strip - 1) / strip, 1);

  std::vector<GrowingBuffer> buffers(columns_.size(), GrowingBuffer(strips));
  for (std::size_t first = 0; first < strips * strip; first += strip) {
    const Computed& computed =
        compute_strip(content_, rows.subspan(first, std::min(strip, rows.size() - first)), metadata, isa);
    for (auto&& [column, buffer] : std::views::zip(columns_, buffers)) column.append(computed, buffer);
  }
  return {rows.size(), buffers | std::views::transform(&GrowingBuffer::written) | std::ranges::to<std::vector>()};
}

Row Schema::row_of(const Block& block, std::size_t at) {
  const auto get = [&]<class T>(RowColumn column, T& value) { value = block.columns[column].as<T>()[at]; };
  const auto byte = [&](RowColumn column) { return block.columns[column].as<std::uint8_t>()[at]; };
  Row row{{board_from(block.columns[pieces].as<PieceSets>()[at], byte(turn), block.columns[castling].as<Bitboard>()[at],
                      byte(en_passant))}};
  get(halfmove, row.position.halfmove);
  get(fullmove, row.position.fullmove);
  get(score, row.score);
  get(result, row.result);
  get(move, row.move.bits);
  get(file, row.file);
  get(offset, row.offset);
  if (row.position.fullmove == 0) reject("the move number is 0");
  if (!is_stored_result(row.result)) reject("bad result");
  if (row.move && !is_legal(row.position, row.move)) reject("illegal move");
  return row;
}

}  // namespace forkscan
