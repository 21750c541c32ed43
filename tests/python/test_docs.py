"""The manual: its Python examples run, its links lead somewhere, and its reference equals --help."""

import itertools
import re
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import forkscan
from support import ROOT, SAMPLE


def python_examples(text):
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {page.name: python_examples(page.read_text()) for page in PAGES}

cli = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts/update_cli_page.py")))
HELP_TEXTS = dict(cli.BLOCK.findall(cli.PAGE.read_text()))
UPDATE_THE_REFERENCE = (
    f"docs/cli.md is out of date; run: PYTHONPATH={Path(forkscan.__file__).parents[1]} {sys.executable} "
    f"{ROOT}/scripts/update_cli_page.py"
)


def write_rated_games(folder):
    """The sample's games, with ratings and clocks that are made up."""
    pgn = subprocess.run(["zstd", "-dc", SAMPLE], capture_output=True, check=True, text=True).stdout
    ratings, seconds = itertools.cycle(range(1000, 2900, 101)), itertools.cycle(range(1, 600, 7))
    pgn = re.sub(r"\[(White|Black) .*", lambda tag: f'[{tag[1]}Elo "{next(ratings)}"]', pgn)
    pgn = re.sub("{", lambda _: "{{ [%clk 0:{:02}:{:02}]".format(*divmod(next(seconds), 60)), pgn)
    folder.mkdir()
    (folder / "games.pgn").write_text(pgn)


def run_examples(page, examples, capsys):
    """In order, beside a games.pgn.zst and its games.h5. What a comment after a print promises must be printed."""
    if "torch" in "".join(examples):
        pytest.importorskip("torch")
    forkscan.extract(shutil.copy(SAMPLE, "games.pgn.zst"), "games.h5")
    names = {}
    for example in examples:
        exec(compile(example, page, "exec"), names)
        printed = capsys.readouterr().out
        for promised in re.findall(r"^print\(.*  # (.*)$", example, re.MULTILINE):
            assert promised in printed


@pytest.mark.parametrize("page", [page for page, examples in EXAMPLES.items() if examples and page != "research.md"])
def test_the_examples_run(tmp_path, monkeypatch, capsys, page):
    monkeypatch.chdir(tmp_path)
    run_examples(page, EXAMPLES[page], capsys)


def test_fifteen_lines_plot_the_forks_that_were_found_and_missed(tmp_path, monkeypatch):
    [example] = EXAMPLES["research.md"]
    assert len(example.splitlines()) <= 15
    monkeypatch.chdir(tmp_path)
    write_rated_games(tmp_path / "lichess")
    exec(example, names := {})
    assert (tmp_path / "forks.png").read_bytes().startswith(b"\x89PNG")

    rows = forkscan.open(forkscan.extract("lichess", "proved.h5", prove=True))[:]
    tactics, wanted = rows.tactics, forkscan.Flag.FORK | forkscan.Flag.PROVEN
    forks = tactics[(tactics["flags"] & wanted == wanted) & (tactics["color"] == rows.turn[tactics["row"]])]
    moves = rows.move[forks["row"]]
    is_played = (moves % 64 == forks["origin"]) & (moves // 64 % 64 == forks["square"])
    is_played &= (moves < 4096) | (moves // 4096 == forks["piece"])  # A promotion must be to the forking piece.
    chances, found = set(forks["row"][moves != 0]), set(forks["row"][is_played])
    ratings = forkscan.open(forkscan.extract("lichess", "rated.h5", metadata=True))[:].columns["metadata/mover_elo"]
    found_by_band, all_by_band = (
        np.histogram(ratings[list(at)], names["bands"]["mover_elo"])[0] for at in (found, chances)
    )
    played, missed = (np.array([bar.get_height() for bar in bars]) for bars in names["axes"][0].containers)
    np.testing.assert_allclose([played, missed], [found_by_band / all_by_band, 1 - found_by_band / all_by_band])
    by_clock = [[bar.get_height() for bar in bars] for bars in names["axes"][1].containers]
    np.testing.assert_allclose(np.sum(by_clock, axis=0), [1] * 6)


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors_in(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", re.sub(r"\]\([^)]*\)", "]", prose_of(page)), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{repeat}" if repeat else name for name, count in counts.items() for repeat in range(count)}


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", ROOT / "datasets/README.md"],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_the_links_lead_to_files_and_headings(page):
    def leads_somewhere(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors_in(target))

    links = re.findall(r'(?:\]\(|<img src=")(?!https?:)([^)"]+)', prose_of(page))
    assert [link for link in links if not leads_somewhere(link)] == []


def test_the_reference_has_every_command_with_a_link():
    page = cli.PAGE.read_text()
    assert sorted(dict(cli.BLOCK.findall(page))) == sorted([*cli.commands(), *cli.MODULES]), UPDATE_THE_REFERENCE
    assert [section for section in prose_of(cli.PAGE).split("\n## ") if "](" not in section] == []


@pytest.mark.parametrize("command", HELP_TEXTS)
def test_the_reference_equals_the_help(command):
    for module in {"train": ["torch", "matplotlib", "tqdm"], "table": ["pyarrow"]}.get(command.split(".")[-1], []):
        pytest.importorskip(module)
    assert cli.words_of(HELP_TEXTS[command]) == cli.words_of(cli.shown_for(command)), UPDATE_THE_REFERENCE
