#include "generic/kernels.hpp"

namespace forkscan::internal {
constinit const Kernels scalar_kernels = generic::kernels<Bitboard>;
}
