// The examples that end each --help.
#pragma once

#include <string_view>

namespace forkscan::help {

inline constexpr std::string_view overview = R"(Examples:
  forkscan extract games.pgn.zst -o games.h5
  forkscan head games.h5
  forkscan info games.h5
  forkscan help extract

Exit status: 0 done, 1 bad data or I/O, 2 bad usage.)";

inline constexpr std::string_view extract = R"(Examples:
  forkscan extract games.pgn.zst -o games.h5
  forkscan extract games.pgn.zst -o proved.h5 --prove
  zstd -dc games.pgn.zst | forkscan extract - -o games.h5 --planes --tactics all
  forkscan extract data/ -o quiet.h5 --quiet-positions --min-ply 16 --features halfkav2_hm_24576,forks
  forkscan extract games.h5 -o royal.h5 --keep-tactic either:royal+safe
  forkscan extract a.binpack b.vf -o mixed.h5 --shuffle --weights 3,1 --seed 7
  srun -n 16 -c 8 forkscan extract data/ -o features/ --resume
  mpirun --bind-to none -n 4 forkscan extract big.binpack -o big/ --resume)";

inline constexpr std::string_view export_to = R"(Examples:
  forkscan export quiet.h5 --to binpack --score-scale 2.08 -o quiet.binpack
  forkscan export a.binpack b.vf --to bullet --score-scale stockfish=0.48 --quiet-positions --shuffle -o train.bin
  forkscan export games.pgn.zst --to viri --drop-unfit -o games.vf
  forkscan export games.h5 --to fen -o - | head)";

inline constexpr std::string_view head = R"(Scores and results are for the side to move, and - means unknown.

Examples:
  forkscan head games.h5
  forkscan head games.pgn.zst -n 5 --metadata --keep-tactic mover:fork+proven)";

inline constexpr std::string_view info = R"(Examples:
  forkscan info games.h5 --html report.html
  forkscan info games.h5 --svg forks.svg
  forkscan info big/ --quick --json)";

inline constexpr std::string_view verify = R"(Examples:
  forkscan verify big/
  forkscan verify games.h5 --all)";

inline constexpr std::string_view explain = R"(Examples:
  forkscan explain "r3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - - 0 1"
  forkscan explain "r3k3/8/8/3N4/8/8/8/4K3 w - -" --svg fork.svg --json
  forkscan explain startpos moves e4 e5 Nf3 Nc6 Bc4 Nf6 Ng5 --flip
  forkscan explain games.h5 --row 40)";

inline constexpr std::string_view bench = R"(Examples:
  forkscan bench
  forkscan bench positions.fen --isa avx2 --threads 1 --json > new.json
  forkscan bench --compare old.json new.json --fail-above 10
  mpirun --bind-to none --map-by node -n 16 forkscan bench)";

}  // namespace forkscan::help
