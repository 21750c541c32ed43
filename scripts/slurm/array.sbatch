#!/usr/bin/env bash
# One task for each part, with no MPI. The folder is complete when the last is done.
#
#   sbatch --array=0-63 array.sbatch 64 data/ -o features/ [more options of extract]
#
# The 64 is the number of parts. After a failure, submit the same line again, or with --array naming just the parts that
# are left.
#SBATCH --job-name=forkscan
#SBATCH --nodes=1
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append
set -euo pipefail
: "${SLURM_ARRAY_TASK_ID:?submit this script with sbatch --array=0-N}"

# Slurm does not requeue a job that runs out of time, so the job asks for that when it is warned, up to ten times.
trap '((${SLURM_RESTART_COUNT:-0} < 10)) && scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"' USR1

parts=$1
shift
# In the background, or the shell would put off the trap.
forkscan extract "$@" --shard "$SLURM_ARRAY_TASK_ID/$parts" --threads "$SLURM_CPUS_PER_TASK" --resume &
wait $! || wait $!
