#include "generic/kernels.hpp"

namespace forkscan::internal {
constinit const Kernels avx512_kernels = generic::kernels<xsimd::batch<Bitboard, xsimd::avx512bw>>;
}
