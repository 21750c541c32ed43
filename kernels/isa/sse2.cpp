#include "generic/kernels.hpp"

namespace forkscan::internal {
constinit const Kernels sse2_kernels = generic::kernels<xsimd::batch<Bitboard, xsimd::sse2>>;
}
