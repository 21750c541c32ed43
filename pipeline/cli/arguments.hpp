// The command line.
#pragma once

#include <functional>

#include "run/team.hpp"

namespace forkscan {

struct Command {
  std::function<void(const Team&)> run;
  bool joins_team = false;  // Under mpirun or srun.
};

// Throws UsageError.
Command parse_arguments(int count, char** arguments);

}  // namespace forkscan
