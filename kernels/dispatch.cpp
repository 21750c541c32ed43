#include "dispatch.hpp"

#include <stdexcept>
#include <string>
#include <utility>

#include "names.hpp"

namespace forkscan {

// xsimd 8.1 asks only the CPU. The compiler's test also asks whether the system saves the wide registers.
const internal::Kernels* internal::find_kernels(Isa isa) noexcept {
  if (isa == Isa::scalar) return &scalar_kernels;
#if defined(__x86_64__)
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("lzcnt") && __builtin_cpu_supports("popcnt");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl");
  if (isa == Isa::sse2) return &sse2_kernels;
  if (isa == Isa::avx2 && avx2) return &avx2_kernels;
  if (isa == Isa::avx512 && avx512) return &avx512_kernels;
#elif defined(__aarch64__)
  if (isa == Isa::neon) return &neon_kernels;
#endif
  return nullptr;
}

const internal::Kernels& internal::kernels_for(Isa isa) {
  if (const Kernels* const kernels = find_kernels(isa)) return *kernels;
  throw std::invalid_argument("this CPU cannot run the " + std::string(name(isa)) + " kernels");
}

std::string_view name(Isa isa) noexcept { return isa_names[std::to_underlying(isa)]; }

std::span<const Isa> supported_isas() noexcept {
  static std::array<Isa, isa_names.size()> isas;
  static const std::size_t count = [] {
    std::size_t found = 0;
    for (std::size_t number = 0; number < isas.size(); ++number)
      if (const auto isa = static_cast<Isa>(number); internal::find_kernels(isa) != nullptr) isas[found++] = isa;
    return found;
  }();
  return {isas.data(), count};
}

Isa best_isa() noexcept { return supported_isas().back(); }

}  // namespace forkscan
