#include "base/sample.hpp"

std::string_view forkscan::embedded_sample() {
  static constexpr unsigned char bytes[] = {
#embed "../../datasets/sample.pgn.zst"
  };
  return {reinterpret_cast<const char*>(bytes), sizeof bytes};
}
