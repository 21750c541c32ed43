#!/usr/bin/env bash
# A rank for every eight cores, because some stages of a rank's work are serial.
#
#   sbatch --ntasks=512 mpi.sbatch data/ -o features/ [more options of extract]
#
# After a failure, submit the same line again, with any number of tasks.
#SBATCH --job-name=forkscan
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append
set -euo pipefail

# Slurm does not requeue a job that runs out of time, so the job asks for that when it is warned, up to ten times.
trap '((${SLURM_RESTART_COUNT:-0} < 10)) && scontrol requeue "$SLURM_JOB_ID"' USR1

# In the background, or the shell would put off the trap.
mpirun --bind-to none -n "$SLURM_NTASKS" forkscan extract "$@" --threads "$SLURM_CPUS_PER_TASK" --resume &
wait $! || wait $!
