import shutil
import subprocess

import pytest

import forkscan._parts
import forkscan._table_files
from support import KEEP_UNITS, PROGRAM, SAMPLE, mpirun, run


@pytest.fixture(scope="session", autouse=True)
def own_mpi_folder(tmp_path_factory):
    """Open MPI's jobs share a folder, which one that ends may remove while another worker's job is starting."""
    folder = str(tmp_path_factory.mktemp("mpi"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMPI_MCA_orte_tmpdir_base", folder)
        yield


@pytest.fixture(scope="session")
def require_mpi(own_mpi_folder):
    """Skips the tests that use it unless mpirun can start forkscan on loopback."""
    if not (shutil.which("mpirun") and PROGRAM.resolve().with_name("libforkscan_mpi.so").exists()):
        pytest.skip("MPI is absent")
    # Open MPI 5, which conda-forge has, ignores the loopback interface if there is any other.
    probe = subprocess.run([*mpirun(1), "true"], capture_output=True, text=True, timeout=300)
    if "No network interfaces" in probe.stderr:
        pytest.skip("this Open MPI uses loopback only in a network namespace that has no other interface")


@pytest.fixture(scope="session")
def sample_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.h5"
    run("extract", SAMPLE, "-o", path, "--features", "forks,chess768")
    return path


@pytest.fixture(scope="session")
def inputs(tmp_path_factory, sample_file):
    """Every way of dividing: text, PGN, binpack, records, a compressed file and a dataset."""
    folder = tmp_path_factory.mktemp("inputs")
    run("extract", SAMPLE, "-o", folder / "f.h5", "--max-ply", 30)
    for name, kind in {"a.fen": "fen", "b.binpack": "binpack", "c.bullet": "bullet", "d.plain": "plain"}.items():
        run("export", folder / "f.h5", "--to", kind, "-o", folder / name, "--drop-unfit", *KEEP_UNITS)
    (folder / "e.pgn").write_bytes(subprocess.run(["zstd", "-dc", SAMPLE], capture_output=True, check=True).stdout)
    (folder / "g.pgn.zst").write_bytes(SAMPLE.read_bytes())
    with (folder / "a.fen").open("a") as file:
        file.write("a bad line\n")
    return folder


@pytest.fixture(scope="session")
def games(tmp_path_factory):
    """Every eighth position of the sample, without tactics, so that concepts have nothing stored to lean on."""
    path = tmp_path_factory.mktemp("games") / "games.h5"
    run("extract", SAMPLE, "-o", path, "--share", 0.125, "--tactics", "none", "--features", "halfkp")
    return forkscan.open(path)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(forkscan._parts, "PART_ROWS", 700)
    monkeypatch.setattr(forkscan._table_files, "GROUP_ROWS", 2000)


@pytest.fixture
def start():
    """Starts forkscan in the background, and ends it if the test does not."""
    started = []

    def launch(*arguments, launcher=(), **options):
        started.append(
            subprocess.Popen([*launcher, PROGRAM, *map(str, arguments)], stderr=subprocess.PIPE, text=True, **options)
        )
        return started[-1]

    yield launch
    for process in started:
        process.terminate()
        process.wait()
