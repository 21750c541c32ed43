// Lets code for one board use the bit instructions of newer x86 CPUs, in a program that also runs on the oldest.
#pragma once

#include <cstdint>

namespace forkscan {

#ifdef __x86_64__
#define FORKSCAN_BIT_INSTRUCTIONS gnu::target("avx2,bmi,bmi2,popcnt")

inline const bool has_bit_instructions = []() noexcept {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("popcnt");
}();

// AMD's cores before Zen 3 take hundreds of cycles for PEXT and PDEP.
inline const bool has_fast_pext =
    has_bit_instructions && !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");

// PDEP: the low bits of `bits`, moved in order to the places that `places` has.
[[gnu::target("bmi2")]] inline std::uint64_t deposit_bits(std::uint64_t bits, std::uint64_t places) {
  return __builtin_ia32_pdep_di(bits, places);
}

// PEXT: its inverse.
[[gnu::target("bmi2")]] inline std::uint64_t extract_bits(std::uint64_t bits, std::uint64_t places) {
  return __builtin_ia32_pext_di(bits, places);
}

[[gnu::target("avx")]] inline void clear_upper_halves() { __builtin_ia32_vzeroupper(); }

template <class Work>
[[FORKSCAN_BIT_INSTRUCTIONS, gnu::flatten]] auto with_bit_instructions(const Work& work) {
  return work();
}
#endif

template <class Work>
[[gnu::noinline]] auto on_any_cpu(const Work& work) {
  return work();
}

// Wrap each call of ISA-L in this. Version 2.30 leaves the upper halves of the vector registers in use, and until they
// are cleared, many of Intel's cores run plain SSE2 code slowly.
template <class Result>
Result after_isal(Result result) {
#ifdef __x86_64__
  if (has_bit_instructions) clear_upper_halves();
#endif
  return result;
}

// Tests ask for `any_cpu`, to run the copy that this CPU would not.
enum class Tuning : std::uint8_t { this_cpu, any_cpu };

// Compiles `work` twice, with all that it calls, and runs the copy that suits this CPU.
template <class Work>
auto tuned_to_cpu(const Work& work, [[maybe_unused]] Tuning tuning = Tuning::this_cpu) {
#ifdef __x86_64__
  if (tuning == Tuning::this_cpu && has_bit_instructions) return with_bit_instructions(work);
#endif
  return on_any_cpu(work);
}

}  // namespace forkscan
