// MPI lives in a library that is loaded only under a launcher, so that the program runs where MPI is not installed.
#pragma once

namespace forkscan {

struct MpiPlugin {
  void (*start)(int* rank, int* size);
  void (*gather_sizes)(int own, int* sizes);
  void (*gather_bytes)(const char* own, int own_size, char* all, const int* sizes, const int* starts);
  void (*finish)();
};

inline constexpr const char* mpi_plugin_symbol = "forkscan_mpi_plugin";

}  // namespace forkscan
