// All the kernels for one word type. Each file in isa/ includes this, and nothing before it.
#pragma once

// A kernel is thousands of instructions with more live values than registers. These passes move values away from
// their uses, and the spills cost up to a fifth of the time.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#pragma GCC optimize("no-tree-reassoc", "no-tree-ter", "no-tree-sink", "no-gcse")
// This one would gather the scalar stores of a list into a vector, which slows lone_forks() by 5%.
#pragma GCC optimize("no-tree-slp-vectorize")
#ifdef __AVX512F__
// Forward propagation would repeat a shared operation in the VPTERNLOG of each use: see materialize_value(). Renaming
// the registers saves about 1% of the time.
#pragma GCC optimize("no-forward-propagate", "rename-registers")
#endif
#endif

#include "generic/forks.hpp"
#include "generic/lone_board.hpp"
#include "generic/search/search.hpp"
#include "generic/tactics.hpp"

namespace forkscan::generic {

template <class Boards>
inline constexpr internal::Kernels kernels{planes<Boards>,    tactics<Boards>,      forks<Boards>,
                                           search<Boards>,    lone_tactics<Boards>, lone_winning_moves<Boards>,
                                           lone_forks<Boards>};

}  // namespace forkscan::generic
