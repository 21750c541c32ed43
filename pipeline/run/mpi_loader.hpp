// Finds the MPI plugin, and makes sure that it can be called.
#pragma once

#include "base/file.hpp"
#include "run/launcher.hpp"
#include "run/mpi_plugin.hpp"

namespace forkscan {

struct LoadedMpi {
  const MpiPlugin* plugin;
  Launcher::Protocol protocol;  // The one that its MPI is likely to speak.
};

// Throws Failure if it is absent or unusable.
LoadedMpi load_mpi();

// An installed program has a script that compiles the plugin for this machine's MPI.
std::optional<fs::path> script_that_adds_mpi();

}  // namespace forkscan
