"""mpirun, Slurm's variables, containers and Python as forkscan's surroundings. scripts/try-slurm runs Slurm itself."""

import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

import forkscan
from support import FORK, KEEP_UNITS, PROGRAM, SAMPLE, assert_same, mpirun, needs_mpi, run, shim, tree, wait_for

OPTIONS = ["--features", "forks,chess768"]


def by_rank(words):
    """Two ranks, whose commands end in these words of the shell."""
    return [*mpirun(2), "sh", "-c", f'RANK=$OMPI_COMM_WORLD_RANK; exec "$@" {words}', "sh"]


@needs_mpi
@pytest.mark.parametrize(
    ("words", "difference"),
    [
        ("-o own$RANK/", 'the output was "own0/", and is "own1/"'),
        ("-o out/ --min-ply $RANK", "/options/min-ply was 0, and is 1"),
        ("-o out/ $([ $RANK = 1 ] && echo --force)", "/force was false, and is true"),
        ("more$RANK.pgn -o out/", "/inputs"),
    ],
)
def test_ranks_with_different_commands_are_refused(tmp_path, words, difference):
    assert difference in run("extract", SAMPLE, launcher=by_rank(words), cwd=tmp_path, status=2).stderr
    assert tree(tmp_path) == {}


@needs_mpi
def test_ranks_that_do_not_share_their_folder_are_refused(tmp_path):
    launcher = [*mpirun(2), "sh", "-c", 'cd "$(mktemp -d -p .)" && exec "$@"', "sh"]
    assert "one file system" in run("extract", SAMPLE, "-o", "out/", launcher=launcher, cwd=tmp_path, status=1).stderr
    assert not list(tmp_path.rglob("*.h5"))


@needs_mpi
def test_ranks_may_differ_in_threads_and_in_spelling(tmp_path, sample_file):
    words = "--threads $((RANK + 1)) -o $([ $RANK = 1 ] && echo $PWD/)out/"
    run("extract", SAMPLE, *OPTIONS, launcher=by_rank(words), cwd=tmp_path)
    assert_same(tmp_path / "out", sample_file)


@needs_mpi
def test_ranks_can_each_run_alone(tmp_path, sample_file):
    run("extract", SAMPLE, *OPTIONS, "--alone", launcher=by_rank("-o own$RANK/"), cwd=tmp_path)
    for rank in (0, 1):
        assert_same(tmp_path / f"own{rank}", sample_file)


@needs_mpi
def test_python_in_one_rank_extracts_alone(tmp_path, sample_file):
    script = f"""if __import__("os").environ["OMPI_COMM_WORLD_RANK"] == "1":
        __import__("forkscan").extract({str(SAMPLE)!r}, "out/", features="forks,chess768")"""
    subprocess.run([*mpirun(2), sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=100)
    assert_same(tmp_path / "out", sample_file)


def slurm_task(number, tasks, **more):
    variables = {"SLURM_PROCID": number, "SLURM_STEP_NUM_TASKS": tasks, "SLURM_NTASKS": tasks, **more}
    return os.environ | {name: str(value) for name, value in variables.items()}


def test_the_tasks_of_srun_share_the_work(tmp_path, inputs, start):
    run("extract", inputs, *KEEP_UNITS, "-o", tmp_path / "whole.h5")
    command = ["extract", inputs, *KEEP_UNITS, "-o", f"{tmp_path}/out/"]
    tasks = [start(*command, env=slurm_task(task, 3, SLURM_SRUN_COMM_PORT=1)) for task in range(3)]
    assert [task.wait() for task in tasks] == [0] * 3
    assert len(list(tmp_path.glob("out/shard-*"))) == 3
    assert_same(tmp_path / "out", tmp_path / "whole.h5")


@pytest.mark.slow
def test_a_task_of_srun_fails_if_the_others_write_elsewhere(tmp_path):
    failed = run("extract", SAMPLE, "-o", tmp_path, env=slurm_task(0, 2, SLURM_SRUN_COMM_PORT=1), status=1)
    assert "1 of srun's tasks did not come to this folder" in failed.stderr


@pytest.mark.parametrize(
    ("env", "options"),
    [
        (slurm_task(0, 4, SLURM_STEP_NUM_TASKS=""), ["-o", "out/"]),
        (slurm_task(0, 4, SLURM_PTY_PORT=1), ["-o", "out/"]),
        (slurm_task(1, 4, OMPI_COMM_WORLD_SIZE=1), ["-o", "out/"]),
        (slurm_task(1, 4), ["-o", "out/", "--alone"]),
        (slurm_task(1, 4), ["-o", "out/", "--shard", "0/1"]),
        (slurm_task(1, 4), ["-o", "out"]),
    ],
    ids=["batch script", "interactive shell", "mpirun -n 1", "alone", "own part", "own file"],
)
def test_other_processes_under_slurm_do_the_whole_job(tmp_path, sample_file, env, options):
    run("extract", SAMPLE, *OPTIONS, *options, env=env, cwd=tmp_path)
    assert_same(tmp_path / "out", sample_file)


def library_of(source, folder):
    shim(folder, source)
    return (folder / "shim.so").read_bytes()


BAD_PLUGINS = {
    "does not load": lambda _: b"text",
    "is cut": lambda folder: library_of("int forkscan_mpi_plugin[5000] = {1};", folder)[:5000],
    "is not forkscan's MPI plugin": lambda folder: library_of("int other;", folder),
    "not forkscan's MPI plugin": lambda folder: library_of("void* forkscan_mpi_plugin[4];", folder),
    "has no MPI support": lambda _: None,
}


@pytest.mark.parametrize("cause", BAD_PLUGINS)
def test_a_bad_mpi_plugin_is_an_error_and_srun_does_without(tmp_path, sample_file, cause):
    command = [shutil.copy(PROGRAM, tmp_path), "extract", SAMPLE, *OPTIONS, "-o", f"{tmp_path}/out/"]
    if plugin := BAD_PLUGINS[cause](tmp_path):
        (tmp_path / "libforkscan_mpi.so").write_bytes(plugin)
    failed = subprocess.run(command, env=os.environ | {"OMPI_COMM_WORLD_SIZE": "2"}, capture_output=True, text=True)
    assert (failed.returncode, cause in failed.stderr) == (1, True)
    for task in (0, 1):
        subprocess.run(command, env=slurm_task(task, 2, PMIX_RANK=task), check=True)
    assert_same(tmp_path / "out", sample_file)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is only one core")
def test_the_default_threads_heed_a_cpu_quota(tmp_path):
    own_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    groups = "mount -t tmpfs tmpfs /sys/fs/cgroup && mkdir /sys/fs/cgroup/cpu"
    if not shutil.which("unshare") or subprocess.run([*own_mounts, groups]).returncode != 0:
        pytest.skip("this system lets the test mount no file system")
    for quota, threads in ((100_000, "1 thread)"), (150_000, "2 threads)")):
        script = f'{groups} && echo {quota} 100000 | tee /sys/fs/cgroup/cpu.max > /sys/fs/cgroup/cpu/cpu.max && "$@"'
        launcher = [*own_mounts, script, "sh"]
        assert threads in run("extract", SAMPLE, "-o", tmp_path / "out.h5", "--force", launcher=launcher).stderr


FEW_THREADS = """
int pthread_create(void* thread, void* attributes, void* work, void* argument) {
  static int started;
  if (__atomic_fetch_add(&started, 1, __ATOMIC_SEQ_CST) >= ALLOWED) return EAGAIN;
  return ((int (*)(void*, void*, void*, void*))dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, work, argument);
}
"""


@pytest.mark.parametrize("allowed", [0, 1, 5])
def test_a_thread_that_cannot_start_is_an_error(tmp_path, sample_file, allowed):
    env = shim(tmp_path, FEW_THREADS.replace("ALLOWED", str(allowed)))
    assert "cannot start" in run("extract", SAMPLE, "-o", tmp_path / "out.h5", "--threads", 8, env=env, status=1).stderr
    assert not list(tmp_path.glob("*out.h5*"))
    if allowed == 1:
        run("extract", SAMPLE, "-o", tmp_path / "out.h5", "--threads", 1, env=env)
    if allowed == 1 and len(os.sched_getaffinity(0)) > 1:
        assert "cannot start" in run("verify", sample_file, env=env, status=1).stderr


def test_more_threads_than_the_memory_limit_holds_are_an_error(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    failed = run("extract", SAMPLE, "-o", tmp_path / "out.h5", "--threads", 4000, preexec_fn=limit, status=1)
    assert "cannot start thread" in failed.stderr or "out of memory" in failed.stderr
    assert tree(tmp_path) == {}


# The first thread that the program starts waits for signals, and the second is for the work.
STARVED_THREAD = """
int pthread_create(long* thread, void* attributes, void* work, void* argument) {
  static int started;
  if (++started == 2) work = dlsym(RTLD_DEFAULT, "_ZSt17__throw_bad_allocv");
  int (*create)(void*, void*, void*, void*) = dlsym(RTLD_NEXT, "pthread_create");
  int status = create(thread, attributes, work, argument);
  if (started == 2) ((int (*)(long, void*))dlsym(RTLD_NEXT, "pthread_join"))(*thread, 0);
  return status;
}
"""


def test_memory_that_runs_out_as_a_thread_begins_is_an_error(tmp_path):
    env = shim(tmp_path, STARVED_THREAD)
    failed = run("extract", SAMPLE, "-o", tmp_path / "out.h5", "--threads", 2, env=env, status=1)
    assert failed.stderr == "forkscan: out of memory\n"
    assert not list(tmp_path.glob("*out.h5*"))


def test_a_closed_pipe_for_the_messages_loses_nothing(tmp_path):
    read_end, write_end = os.pipe()
    os.close(read_end)
    lines = f"{FORK}\nnonsense\n{FORK}\n".encode()
    subprocess.run([PROGRAM, "extract", "-", "-o", tmp_path / "out.h5"], input=lines, stderr=write_end, check=True)
    os.close(write_end)
    assert (os.listdir(tmp_path), len(forkscan.open(tmp_path / "out.h5"))) == (["out.h5"], 2)


def test_ctrl_c_in_python_leaves_no_hidden_file(tmp_path):
    """A notebook interrupts Python alone, and not the program that it has started."""
    script = """import forkscan, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
forkscan.extract("-", "out.h5")"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdin=-1, stderr=-1, text=True) as python:
        python.stdin.write(f"{FORK}\n" * 50_000)
        python.stdin.flush()
        wait_for(lambda: os.listdir(tmp_path))
        python.send_signal(signal.SIGINT)
        python.wait(60)
        assert "KeyboardInterrupt" in python.stderr.read()
    assert os.listdir(tmp_path) == []
