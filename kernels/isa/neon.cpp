#include "generic/kernels.hpp"

namespace forkscan::internal {
constinit const Kernels neon_kernels = generic::kernels<xsimd::batch<Bitboard, xsimd::neon64>>;
}
