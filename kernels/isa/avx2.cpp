#include "generic/kernels.hpp"

namespace forkscan::internal {
constinit const Kernels avx2_kernels = generic::kernels<xsimd::batch<Bitboard, xsimd::avx2>>;
}
