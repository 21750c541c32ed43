#include <mpi.h>

#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "mpi_plugin.hpp"

// MPI ends the whole job if any of these calls fails.
namespace {

void start(int* rank, int* size) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, size);
}

// MPI's own waiting spins, which would take a core from the ranks that still work.
void gather_sizes(int own, int* sizes) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(&own, 1, MPI_INT, sizes, 1, MPI_INT, MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;)
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void gather_bytes(const char* own, int own_size, char* all, const int* sizes, const int* starts) {
  MPI_Allgatherv(own, own_size, MPI_CHAR, all, sizes, starts, MPI_CHAR, MPI_COMM_WORLD);
}

bool is_mpich_over_ucx() {
  std::string version(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.find("ch4:ucx") != std::string::npos;
}

// That MPI can hang in MPI_Finalize, where a rank waits for the answer of one that no longer listens. It does not once
// every pair of ranks has spoken, and all have left their last call.
void greet_all_and_pause() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  std::vector<MPI_Request> requests(2 * static_cast<std::size_t>(size));
  for (int other = 0; other < size; ++other) {
    MPI_Irecv(nullptr, 0, MPI_CHAR, other, 0, MPI_COMM_WORLD, &requests[other]);
    MPI_Issend(nullptr, 0, MPI_CHAR, other, 0, MPI_COMM_WORLD, &requests[size + other]);
  }
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  std::this_thread::sleep_for(std::chrono::milliseconds(250));
}

void finish() {
  if (is_mpich_over_ucx()) greet_all_and_pause();
  MPI_Finalize();
}

}  // namespace

extern "C" const forkscan::MpiPlugin forkscan_mpi_plugin{start, gather_sizes, gather_bytes, finish};
