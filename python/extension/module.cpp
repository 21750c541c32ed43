// forkscan._core: internal to the Python package. forkscan/_core.pyi has its signatures.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <numeric>
#include <ranges>

#include "base/sample.hpp"
#include "base/text.hpp"
#include "batches.hpp"
#include "chess/fen.hpp"
#include "chess/setup.hpp"
#include "encode/feature_sets.hpp"
#include "explain/pictures.hpp"
#include "explain/words.hpp"
#include "files.hpp"
#include "names.hpp"
#include "select/curation.hpp"
#include "stream.hpp"
#include "tables.hpp"

namespace forkscan {
namespace {

using Names = std::vector<std::string>;

void make_schema(Schema* place, const Names& features, const std::string& tactics, bool planes, bool mate_threats,
                 bool prove) {
  const auto* level = std::ranges::find(level_names, tactics);
  if (level == level_names.end())
    throw UsageError(fmt::format("tactics is {}; choose from none, winning, safe, all", excerpt(tactics)));
  new (place) Schema({features, Level(level - level_names.begin()), planes, mate_threats, prove});
}

Position parse_short_fen(std::string_view fen) { return parse_fen(fen, FenFields::two_or_more); }

Position position_from(const std::string& text, std::size_t index,
                       Position (*parse)(std::string_view) = parse_short_fen) {
  try {
    return parse(text);
  } catch (const BadRecord& bad) {
    throw PositionError(index, bad);
  }
}

// One column of all the blocks, which give it up.
Buffer concatenated(std::vector<Block>& blocks, const Column& column, std::size_t at) {
  if (blocks.size() == 1) return blocks[0].columns[at];
  const std::size_t shared =
      column.is_offsets ? sizeof(std::uint64_t) : 0;  // One block's last offset is the next one's first.
  std::size_t size = shared;
  for (const Block& block : blocks) size += block.columns[at].size - shared;
  Buffer all(size);
  std::byte* end = all.bytes.get() + shared;
  std::uint64_t base = 0;
  for (Block& block : blocks) {
    const Buffer part = std::move(block.columns[at]);
    if (column.is_offsets) {
      for (std::uint64_t& offset : part.as<std::uint64_t>()) offset += base;
      base = part.as<std::uint64_t>().back();
    }
    end = std::copy_n(part.bytes.get(), part.size, end - shared);
  }
  return all;
}

// Lets Python's signal handlers run, and passes on what they raise. Taking the GIL can mean a wait, so that is seldom.
class Interruptions {
 public:
  void allow() {
    using Clock = std::chrono::steady_clock;
    if (Clock::now() - latest_ < std::chrono::milliseconds(100)) return;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    latest_ = Clock::now();
  }

 private:
  std::chrono::steady_clock::time_point latest_ = std::chrono::steady_clock::now();
};

template <class PositionAt>
nb::dict evaluate_all(const Schema& schema, std::size_t size, PositionAt position_at) {
  const std::vector<Column>& columns = schema.columns();
  const std::vector<Buffer> buffers = without_gil([&] {
    std::vector<Block> blocks;
    Interruptions interruptions;
    for (std::size_t next = 0; next < size || blocks.empty();) {
      std::vector<Row> rows;
      while (next < size && rows.size() < 4096) rows.push_back({position_at(next++)});
      blocks.push_back(schema.compute(rows, best_isa()));
      interruptions.allow();
    }
    std::vector<Buffer> whole;
    for (const Column& column : columns) whole.push_back(concatenated(blocks, column, whole.size()));
    return whole;
  });
  nb::dict arrays;
  for (const auto& [column, buffer] : std::views::zip(columns, buffers))
    arrays[column.path.c_str()] = to_numpy(buffer, column);
  return arrays;
}

using StoredSets = std::vector<std::optional<StoredSet>>;
constexpr NumberType int32{4, true}, int64{8, true};

nb::tuple bags(const Boards& boards, const Names& sets, const StoredSets& stored, const Input<std::int64_t>& rows) {
  const auto [views, offsets] =
      without_gil([&] { return join_sets({boards, sets, stored, {rows.data(), rows.size()}}); });
  const std::vector<std::size_t> shape{views.white.size / int32.size};
  return nb::make_tuple(to_numpy(views.white, int32, shape), to_numpy(views.black, int32, shape),
                        to_numpy(offsets, int64, {rows.size() + 1}));
}

nb::tuple tables(const Boards& boards, const Names& sets, const StoredSets& stored, const Input<std::int64_t>& rows,
                 std::size_t width) {
  const ViewPair views =
      without_gil([&] { return padded(join_sets({boards, sets, stored, {rows.data(), rows.size()}}), width); });
  return nb::make_tuple(to_numpy(views.white, int32, {rows.size(), width}),
                        to_numpy(views.black, int32, {rows.size(), width}));
}

void bind_tables(nb::module_& core) {
  core.attr("version") = FORKSCAN_VERSION;
  core.attr("no_score") = no_score;
  core.attr("no_result") = int{no_result};
  core.attr("no_square") = int{no_square};
  core.attr("flag_names") = std::ranges::to<Names>(flag_names);
  core.attr("level_names") = std::ranges::to<Names>(level_names);
  nb::dict sizes, most_active;
  for (const FeatureSet& set : feature_sets()) {
    sizes[nb::cast(set.name)] = set.size;
    most_active[nb::cast(set.name)] = set.usual_most_active;
  }
  core.attr("preset_filters") = std::ranges::to<Names>(preset_filters);
  core.attr("most_active") = most_active;
  core.attr("feature_sizes") = sizes;
  core.def("sample", [] { return nb::bytes(embedded_sample().data(), embedded_sample().size()); });
}

void bind_positions(nb::module_& core) {
  nb::class_<Boards>(core, "Boards")
      .def(nb::init<Input<Bitboard, 2, 6>, Input<std::uint8_t>, Input<Bitboard>, Input<std::uint8_t>>())
      .def("fen", [](const Boards& boards, std::size_t index, std::uint16_t halfmove,
                     std::uint16_t fullmove) { return to_fen({boards.at(index), halfmove, fullmove}); })
      .def("piece_counts",
           [](const Boards& boards) {
             const Buffer counts(boards.size());
             for (std::size_t at = 0; at < boards.size(); ++at) {
               const Bitboard* const sets = boards.pieces.data() + 12 * at;
               counts.as<std::uint8_t>()[at] = count(std::accumulate(sets, sets + 12, Bitboard{0}, std::bit_or()));
             }
             return to_numpy(counts, nb::dtype<std::uint8_t>(), {boards.size()});
           })
      .def("bags", bags)
      .def("tables", tables);
  nb::class_<Schema>(core, "Schema")
      .def("__init__", make_schema, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg("prove") = false)
      .def("evaluate_fens",
           [](const Schema& schema, const Names& fens, std::size_t first) {
             return evaluate_all(schema, fens.size(),
                                 [&](std::size_t at) { return position_from(fens[at], first + at); });
           })
      .def("evaluate_boards", [](const Schema& schema, const Boards& boards) {
        return evaluate_all(schema, boards.size(), [&](std::size_t at) { return Position{boards.at(at)}; });
      });
  core.def(
      "explain",
      [](const std::string& setup, bool all, bool flipped) {
        const Findings findings = examine_position(position_from(setup, 0, parse_setup));
        return std::tuple(board_diagram(findings, false, flipped) + '\n' + in_words(findings, all),
                          findings_json(findings), board_svg(findings, flipped));
      },
      nb::call_guard<nb::gil_scoped_release>());
}

// The package's own exceptions are plain Python classes, so that they pass between processes.
void translate_errors(const std::exception_ptr& error, void* /*payload*/) {
  const auto raise = [](const char* name, const std::exception& cause) {
    PyErr_SetString(nb::module_::import_("forkscan._errors").attr(name).ptr(), printable(cause.what()).c_str());
  };
  try {
    std::rethrow_exception(error);
  } catch (const PositionError& bad) {
    raise("PositionError", bad);
  } catch (const UsageError& wrong) {
    raise("UsageError", wrong);
  } catch (const Failure& failure) {
    raise("DataError", failure);
  } catch (const fs::filesystem_error& failure) {
    raise("DataError", failure);
  }
}

}  // namespace
}  // namespace forkscan

NB_MODULE(_core, core) {
  nanobind::register_exception_translator(forkscan::translate_errors);
  forkscan::bind_tables(core);
  forkscan::bind_positions(core);
  forkscan::bind_files(core);
  forkscan::bind_stream(core);
  forkscan::bind_flat_tables(core);
}
