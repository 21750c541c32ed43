"""`forkscan bench`: its rounds, warnings, comparisons and plot. No test depends on how fast the machine is."""

import copy
import importlib.util
import json
import math
import os
import re
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from support import FORK, ROOT, SAMPLE, mpirun, needs_mpi, run

KERNELS = ["planes", "tactics_all", "tactics_safe", "tactics_winning", "forks", "prove_winning", "prove_all"]
STAGES = ["split", "parse", "encode", "cut", "compress", "write", "store"]
FIGURES = [*KERNELS, *STAGES, "whole_job"]
PLOT = ROOT / "bench/plot_bench.py"
CORE = str(min(os.sched_getaffinity(0)))


@pytest.fixture(scope="module")
def one_position(tmp_path_factory):
    (path := tmp_path_factory.mktemp("bench") / "one.fen").write_text(FORK)
    return path


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    """Enough for a job to outlast many of the scheduler's time slices."""
    (path := tmp_path_factory.mktemp("bench") / "many.fen").write_text(f"{FORK}\n" * 1000)
    return path


@pytest.fixture(scope="module")
def measured(one_position):
    done = run("bench", one_position, "--json", "--threads", 2, "--rounds", 9)
    return json.loads(done.stdout), done.stderr


@pytest.fixture
def busy_core():
    """Keeps one core busy, and gives the launcher that confines a program to it."""
    pinned = ["taskset", "-c", CORE]
    rivals = [subprocess.Popen([*pinned, "sh", "-c", "while :; do :; done"]) for _ in range(2)]
    yield pinned
    for rival in rivals:
        rival.kill()
        rival.wait()


def spread_of(times):
    """As docs/benchmarks.md defines it."""
    ordered = sorted(times)
    return pytest.approx(ordered[math.ceil(0.75 * (len(ordered) - 1))] / ordered[0] - 1, abs=1e-4)


def messages(report, kind):
    return [warning["message"] for warning in report["warnings"] if warning["kind"] == kind]


def test_each_time_has_the_spread_of_its_rounds(measured):
    report, _ = measured
    for isa in report["isas"]:
        assert list(isa["ns_per_position"]) == list(isa["spread"]) == FIGURES
        best_job = isa["by_round"]["whole_job"].index(isa["ns_per_position"]["whole_job"])
        for name, times in isa["by_round"].items():
            assert len(times) == report["rounds"] == 9
            assert isa["spread"][name] == spread_of(times)
            assert isa["ns_per_position"][name] == (times[best_job] if name in STAGES else min(times))
    assert report["spread"] == report["isas"][-1]["spread"]


def test_each_rate_has_the_spread_of_its_rounds(measured):
    one, two = measured[0]["scaling"]
    assert two["positions_per_second"] == max(two["by_round"])
    assert two["spread"] == spread_of(1 / rate for rate in two["by_round"])
    assert two["efficiency"] == pytest.approx(two["positions_per_second"] / one["positions_per_second"] / 2)
    assert two["efficiency_spread"] == spread_of(a / b for a, b in zip(one["by_round"], two["by_round"], strict=True))


def test_rounds_go_on_until_the_spread_is_known_or_the_time_is_used(one_position):
    assert json.loads(run("bench", one_position, "--json", "--seconds", 0).stdout)["rounds"] == 3
    report = json.loads(run("bench", one_position, "--json", "--seconds", 1000).stdout)
    spreads = [report["spread"][name] for name in [*KERNELS, "whole_job"]] + [p["spread"] for p in report["scaling"]]
    assert report["rounds"] == 10 or (5 <= report["rounds"] < 10 and max(spreads) <= 0.051)


@pytest.mark.slow
def test_sampled_rounds_keep_the_checksums_of_all_positions():
    """The sample is large enough for the slower ISAs to time only a part of it after the first round."""
    report = json.loads(run("bench", SAMPLE, "--json", "--threads", 1, "--rounds", 3).stdout)
    for isa in report["isas"]:
        assert (isa["checksum"], isa["bytes_per_position"]) == (report["checksum"], report["bytes_per_position"])
        assert len(set(isa["by_round"]["prove_all"])) > 1


def test_the_circumstances_are_recorded(one_position):
    far_from_utc = {**os.environ, "TZ": "XXX-11"}
    done = run("bench", one_position, "--json", "--rounds", 3, launcher=["taskset", "-c", CORE], env=far_from_utc)
    report = json.loads(done.stdout)
    assert (report["host"], report["cores"]) == (socket.gethostname(), 1)
    assert re.fullmatch(r"(GCC|Clang) \d+\.\d+\.\d+", report["compiler"])
    assert abs(datetime.now(UTC) - datetime.fromisoformat(report["date"])) < timedelta(minutes=10)


def test_the_table_and_the_docs_explain_each_name(one_position, measured):
    table = run("bench", one_position, "--rounds", 3).stdout
    assert re.search(rf"host {re.escape(socket.gethostname())}, \d+ cores?, (GCC|Clang) [\d.]+, \d{{4}}-", table)
    page = (ROOT / "docs/benchmarks.md").read_text()
    for name in measured[0]["ns_per_position"]:
        assert re.search(rf"^ *{name.replace('whole_job', 'whole job')}( +[\d.]+ +\d+%)+   \w+.* \w+", table, re.M)
    for name in [*measured[0], *measured[0]["ns_per_position"], *measured[0]["scaling"][0]]:
        assert f"`{name}`" in page


def test_a_wide_spread_is_warned_of(measured):
    """One position takes microseconds, and so is nearly always noisy."""
    report, stderr = measured
    one, two = report["scaling"]
    widest = max(one["spread"], two["spread"], *(report["spread"][name] for name in [*KERNELS, "whole_job"]))
    assert len(messages(report, "noise")) == (widest > 0.1)
    assert ("noise" in two["efficiency_doubts"]) == (max(one["spread"], two["spread"]) > 0.1)
    assert stderr.splitlines() == [f"warning: {warning['message']}" for warning in report["warnings"]]


@pytest.mark.slow
def test_a_shared_core_is_warned_of(long_job, busy_core):
    done = run("bench", long_job, "--json", "--threads", 1, "--rounds", 3, launcher=busy_core)
    report = json.loads(done.stdout)
    (point,) = report["scaling"]
    assert point["contended"]
    assert point["wall_seconds"] > 1.3 * point["cpu_seconds"]
    assert "contention" in point["efficiency_doubts"]
    (message,) = messages(report, "contention")
    assert "the job on 1 thread" in message
    assert f"warning: {message}" in done.stderr
    table = run("bench", long_job, "--threads", 1, "--rounds", 3, launcher=busy_core).stdout
    assert re.search(r"100% +0%  unreliable: contention", table)


def test_a_task_of_srun_names_its_host_in_warnings(long_job):
    launcher = ["env", "SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2", "taskset", "-c", CORE]
    done = run("bench", long_job, "--alone", "--threads", 4, "--rounds", 3, launcher=launcher)
    assert f"warning: {socket.gethostname()}: contention" in done.stderr


def test_more_threads_than_cores_are_warned_of(long_job):
    done = run("bench", long_job, "--json", "--threads", 4, "--rounds", 3, launcher=["taskset", "-c", CORE])
    points = json.loads(done.stdout)["scaling"]
    assert "contention: the job on 4 threads" in done.stderr
    assert "contention" in points[-1]["efficiency_doubts"]
    for point in points:
        assert not point["contended"] or point["wall_seconds"] > 1.3 * point["cpu_seconds"] / point["threads"]


@needs_mpi
@pytest.mark.slow
def test_ranks_that_share_a_core_are_warned_of(long_job, busy_core):
    arguments, launcher = ["bench", long_job, "--threads", 1, "--rounds", 3], [*mpirun(2), *busy_core]
    done = run(*arguments, "--json", launcher=launcher)
    cluster = json.loads(done.stdout)["cluster"]
    for rank in cluster["ranks"]:
        assert rank["contended"]
        assert rank["spread"] == spread_of(1 / rate for rate in rank["by_round"])
        assert done.stderr.count(f"contention: rank {rank['rank']} on {socket.gethostname()}") == 1
    assert cluster["by_round"] == [a + b for a, b in zip(*(r["by_round"] for r in cluster["ranks"]), strict=True)]
    assert re.search(r"scaling efficiency .*% +unreliable: contention", run(*arguments, launcher=launcher).stdout)


def result(spread=0.04, rate=1e6, contended=False, **times):
    """A made-up result. Without a spread it has just the keys of version 1.0.0."""
    times = {**dict.fromkeys(FIGURES, 100.0), **times}
    isa = {"isa": "avx2", "ns_per_position": times, "checksum": {"planes": "01", "whole_job": "02"}}
    point = {"threads": 1, "positions_per_second": rate, "efficiency": 1.0}
    facts = {"bench_version": 1, "program_version": "1.0.0", "cpu": "a CPU", "input": "in.fen", "positions": 7}
    if spread is not None:
        isa["spread"] = dict.fromkeys(times, spread)
        point |= {"spread": spread, "contended": contended}
        facts |= {"host": "a", "compiler": "GCC 12.2.0", "cores": 2, "date": "2026-01-01T00:00:00Z", "warnings": []}
    return {**facts, **copy.deepcopy(isa), "threads": 1, "isas": [isa], "scaling": [point]}


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes results, or bytes, as 1.json, 2.json and so on, and gives those names."""
    monkeypatch.chdir(tmp_path)

    def write(*results):
        names = [f"{number + 1}.json" for number in range(len(results))]
        for name, content in zip(names, results, strict=True):
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return names

    return write


def compare(files, *options, status=0):
    return json.loads(run("bench", "--compare", *files, "--json", *options, status=status).stdout)


def findings(comparison, column=1):
    found = {figure["name"]: (figure["results"][column] or {}).get("finding") for figure in comparison["figures"]}
    return {name: finding for name, finding in found.items() if finding != "within_noise"}


def test_only_differences_beyond_both_spreads_are_marked(save):
    files = save(result(), result(planes=109, parse=107, cut=90, write=94, rate=8e5), result(0.3, planes=130, cut=200))
    comparison = compare(files)
    assert findings(comparison) == {"planes": "slower", "cut": "faster", "1 thread": "slower"}
    assert findings(comparison, 2) == {"cut": "slower"}
    assert [figure["name"] for figure in comparison["figures"]] == [*FIGURES, "1 thread"]
    assert comparison["figures"][-1]["results"][1]["slowdown"] == pytest.approx(0.25)
    assert (comparison["notes"], comparison["failed"]) == ([], False)

    table = [" ".join(line.split()) for line in run("bench", "--compare", *files).stdout.splitlines()]
    assert "planes 100.0 4% 109.0 4% +9% 8% slower 130.0 30% +30% 34%" in table
    assert "1 thread 1.000 4% 0.800 4% +25% 8% slower 1.000 30% +0% 34%" in table
    assert "[2] against [1]: 13 within the noise, 2 slower, 1 faster" in table


def test_the_noise_is_never_taken_for_zero(save):
    assert findings(compare(save(result(0), result(0, planes=104, forks=106)))) == {"forks": "slower"}


def test_a_figure_is_at_least_as_noisy_as_its_run(save):
    later = result(0.3, planes=120, forks=150, parse=150)
    later["spread"] |= {**dict.fromkeys([*KERNELS, "cut", "write"], 0.01), "parse": 0.6}
    later["isas"][0]["spread"] = later["spread"]  # Most are narrow, but over a quarter are not.
    assert findings(compare(save(result(), later))) == {"forks": "slower"}


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (result(planes=125), 1),
        (result(rate=8e5), 1),
        (result(None, planes=125), 1),
        (result(planes=115), 0),  # Beyond the noise, but not the threshold.
        (result(0.3, planes=125), 0),  # The other way round.
        (result(planes=50, rate=2e6), 0),
        (result(rate=5e5, contended=True), 0),
    ],
)
def test_the_status_tells_of_a_slowdown(save, later, status):
    files = save(result(), result(), later)
    assert compare(files, "--fail-above", 20, status=status)["failed"] == bool(status)
    done = run("bench", "--compare", *files, "--fail-above", 20, status=status)
    assert ("FAILS" in done.stdout) == ("in 3.json, by 25%" in done.stderr) == bool(status)
    run("bench", "--compare", *files)


def test_a_threshold_below_the_noise_is_noted(save):
    files = save(result(), result())
    assert compare(files, "--fail-above", 9)["notes"] == []
    (note,) = compare(files, "--fail-above", 7)["notes"]
    assert note.endswith("would hide a slowdown of 7% in 16 figures")


def test_a_result_of_the_first_release_has_unknown_noise(save):
    comparison = compare(save(result(None), result(planes=150)))
    assert findings(comparison) == {"planes": "noise_unknown"}
    assert comparison["notes"] == ["1.json has no spreads, so its noise is unknown"]


def test_figures_that_one_result_lacks_are_shown_but_not_judged(save):
    later = result(new_kernel=5, cut=0)
    later["isas"].insert(0, {"isa": "scalar", "ns_per_position": {"only_here": 9}, "spread": {"only_here": 0}})
    later["cluster"] = {"ranks": [{}, {}], "positions_per_second": 2e6, "spread": 0}
    for files in (save(result(), later, later)[:2], ["3.json", "1.json"]):
        comparison = compare(files, "--fail-above", 0)
        assert findings(comparison) == dict.fromkeys(["new_kernel", "cut", "only_here", "all ranks"])
        assert re.search(r"new_kernel +(- +5\.0 +4%|5\.0 +4% +-)\n", run("bench", "--compare", *files).stdout)


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"input": "b.pgn"}, "input differs: in.fen in 1.json, b.pgn in 2.json"),
        ({"positions": 8}, "positions differs: 7 in 1.json, 8 in 2.json"),
        ({"isa": "sse2"}, "isa differs: avx2 in 1.json, sse2 in 2.json"),
        ({"threads": 2}, "threads differs"),
        ({"host": "b"}, "host differs"),
        ({"compiler": "Clang 14.0.6"}, "compiler differs"),
        ({"checksum": {"planes": "ff"}}, "computed other results"),
        ({"checksum": {"whole_job": "ff"}}, "usual between versions"),
        ({"warnings": [{"kind": "noise", "message": "noise: much"}]}, "2.json warned of noise: much"),
    ],
)
def test_other_differences_are_noted(save, change, note):
    files = save(result(), result() | change)
    (noted,) = compare(files)["notes"]
    assert note in noted
    assert f"note: {noted}" in run("bench", "--compare", *files).stdout


def test_a_measured_result_equals_itself(save, measured):
    files = save(measured[0])
    comparison = json.loads(run("bench", "--compare", *files, "-", "--json", input=json.dumps(measured[0])).stdout)
    assert len(comparison["figures"]) == len(FIGURES) * len(measured[0]["isas"]) + 2
    assert {figure["results"][1]["slowdown"] for figure in comparison["figures"]} == {0}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_result_saved_on_windows_reads_the_same(save, encoding):
    later = result(planes=150) | {"input": "\u201cm\u00e9moire\u201d \u2013 1.pgn"}
    clean = compare(save(result(), later))
    text = json.dumps(later, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert compare(save(result(), text.encode(encoding))) == clean
    assert later["input"] in clean["notes"][0]


GOOD = json.dumps(result(), indent=2).encode()
DAMAGED = {
    "it is empty": b"",
    "line 3, column": GOOD[:40],
    "line 1, column 2": b"forkscan 1.0.0 on a CPU",
    "expected end of input": GOOD + GOOD,
    "has a NUL byte": GOOD + b"\0" + GOOD,
    "nested too deeply": b"[" * 100_000,
    "overflow": GOOD.replace(b"100.0", b"1e999"),
    "the key 'planes' comes twice": GOOD.replace(b'"forks"', b'"planes"'),
    "the top level is '[1]', but must be an object": [1],
    "bench_version is missing": {"name": "another program"},
    "bench_version is '2'": result() | {"bench_version": 2},
    "ns_per_position.planes is '\"12\"', but must be a number": result(planes="12"),
    "ns_per_position.cut is '-1'": result(cut=-1),
    "spread.planes is missing": result() | {"spread": {}},
    "ns_per_position is '{}'": result() | {"ns_per_position": {}},
    "threads is '1.5', but must be a whole number": result() | {"threads": 1.5},
    "scaling[0].positions_per_second is '0'": result(rate=0),
    "isas is 'null', but must be a list": result() | {"isas": None},
    "has '1 thread' twice": result() | {"scaling": 2 * result()["scaling"]},
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_result_is_named_with_place_and_cause(save, cause):
    done = run("bench", "--compare", *save(result(), DAMAGED[cause]), status=1)
    assert done.stderr.startswith("forkscan: 2.json: ")
    assert cause in done.stderr
    assert done.stdout == ""


def test_wrong_usage(save):
    one, other = save(result(), result())
    assert "two or more" in run("bench", "--compare", one, status=2).stderr
    assert "--compare" in run("bench", one, other, status=2).stderr
    assert "--compare" in run("bench", "--fail-above", 5, status=2).stderr
    assert "--threads" in run("bench", "--compare", one, other, "--threads", 1, status=2).stderr
    assert "--rounds" in run("bench", "--rounds", 2, status=2).stderr
    assert "absent.json: " in run("bench", "--compare", one, "absent.json", status=1).stderr


def test_strings_from_a_result_stay_text_on_the_terminal(save):
    steering = "\x1b[2J\n"
    files = save(result(**{steering: 1}), result(**{steering: 2}) | {"host": steering})
    done = run("bench", "--compare", *files, "--fail-above", 10, status=1)
    assert "\x1b" not in done.stdout + done.stderr
    assert r"\x1b[2J\x0a" in done.stdout
    assert r"\x1b[2J\x0a" in done.stderr


@pytest.fixture(scope="module")
def plot_bench():
    pytest.importorskip("matplotlib")
    spec = importlib.util.spec_from_file_location("plot_bench", PLOT)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def plot(*arguments, **options):
    return subprocess.run([sys.executable, PLOT, *arguments], capture_output=True, text=True, **options)


def test_the_plot_reads_standard_input_or_files(plot_bench, save, measured, tmp_path):
    assert plot(tmp_path / "piped.png", input=json.dumps(measured[0])).stderr == ""
    formula = r"$\nonsense{$"  # Matplotlib would fail on it as mathematics.
    odd = result(**{formula: 1}) | {"cpu": formula + "\x1b"}
    assert plot("several.png", *save(result(None), odd, json.dumps(result()).encode("utf-16"))).stderr == ""
    assert plot("odd.png", "2.json").stderr == ""
    for name in ("piped.png", "several.png", "odd.png"):
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")


def test_the_plot_shows_kernels_spreads_and_ranks_of_each_result(plot_bench, save):
    ranks = [{"rank": rank, "positions_per_second": 1e6 / (1 + rank), "slow": rank == 1} for rank in range(2)]
    files = save(result(0.5), result(0.25, planes=40) | {"cluster": {"ranks": ranks}})
    figure = plot_bench.draw([plot_bench.read_result(file) for file in files])
    kernels, _, _, cluster = figure.axes
    assert [label.get_text() for label in kernels.get_yticklabels()] == KERNELS
    whiskers = [dot.lines[2][0].get_segments()[0][:, 0].tolist() for dot in kernels.containers]
    assert whiskers[:2] == [[100, 150], [40, 50]]
    assert [(bar.get_height(), bool(bar.get_hatch())) for bar in cluster.patches] == [(1, False), (0.5, True)]
    assert [text.get_text()[:6] for text in figure.legends[0].get_texts()] == files


def test_the_plot_names_a_damaged_result(plot_bench, save):
    for damaged in (GOOD[:40], {"name": "another program"}, result(planes="12")):
        done = plot("out.png", *save(result(), damaged))
        assert done.returncode == 1
        assert done.stderr.startswith("2.json: is no result of forkscan bench")
    assert "picture first" in plot("1.json", "2.json").stderr
