// libFuzzer's entry. scripts/fuzz builds and runs it.
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const target = std::getenv("FORKSCAN_FUZZ_TARGET");
  forkscan::try_parser(target == nullptr ? "auto" : target, {reinterpret_cast<const char*>(data), size});
  return 0;
}
