"""build/engine, through UCI. Without a net it counts material."""

import re
import subprocess

import chess
import chess.engine
import numpy as np
import pytest

from support import ENGINE, FORK, needs_engine, uci

pytestmark = needs_engine

ALL_USES = [f"setoption name {use} value true" for use in ("TryEarly", "NeverReduce", "AtHorizon")]
EMPTY_NET = b"forkscan-net 1 chess768 1\n" + bytes(2 * (768 + 3 + 1))


def verdict(position, limit="depth 6", options=()):
    """The move, its score, and the nodes."""
    *_, info, answer = uci(*options, f"position {position}", f"go {limit}").stdout.splitlines()
    score, nodes = re.search(r"score (\w+ \S+) nodes (\d+)", info).groups()
    return answer.removeprefix("bestmove "), score, int(nodes)


@pytest.mark.parametrize("options", [(), ALL_USES], ids=["plain", "all uses"])
@pytest.mark.parametrize(
    ("position", "move", "score"),
    [
        ("fen r3k3/7p/8/3N4/8/8/7P/4K3 w - -", "d5c7", "cp 300"),
        ("fen r3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - -", "d2e1 e8e1", "mate 2"),
        ("fen 7k/8/6K1/8/8/8/8/R7 b - -", "h8g8", "mate -1"),
        ("fen 6nb/5Ppk/6pp/8/8/8/8/K7 w - -", "f7f8n", "mate 1"),
        ("fen 4rkr1/4p1p1/8/8/8/8/8/4K2R w K -", "e1g1 h1f1", "mate 1"),
        ("startpos moves f2f3 e7e5 g2g4 d8h4", "0000", "mate 0"),
        ("fen 7k/5Q2/6K1/8/8/8/8/8 b - -", "0000", "cp 0"),
    ],
)
def test_it_finds_what_is_there(position, move, score, options):
    found, found_score, _ = verdict(position, options=options)
    assert found in move.split()
    assert found_score == score


def test_a_lost_side_repeats_the_games_position():
    assert verdict("fen 7k/4n3/8/8/8/8/8/KQ6 b - - 3 2")[1].startswith("cp -")
    assert verdict("fen 6nk/8/8/8/8/8/8/KQ6 w - - 0 1 moves b1c1 g8e7 c1b1")[:2] == ("e7g8", "cp 0")


def test_fifty_moves_draw_unless_the_last_one_mates():
    assert verdict("fen 7k/8/8/8/8/8/8/KR6 w - - 99 80")[1] == "cp 0"
    assert verdict("fen 7k/8/8/8/8/8/8/KR6 w - - 0 80")[1] == "cp 500"
    assert verdict("fen 7k/8/6K1/8/8/8/8/1R6 w - - 99 80")[:2] == ("b1b8", "mate 1")


def test_at_the_horizon_it_sees_a_fork_that_the_plain_search_does_not():
    threatened = "fen r3k3/7p/8/3N4/8/8/7P/4K3 b - -"

    def loses_the_rook(*options):
        return verdict(f"{threatened} moves {verdict(threatened, 'depth 1', options)[0]}")[1] == "cp 300"

    assert loses_the_rook()
    assert not loses_the_rook("setoption name AtHorizon value true")


@pytest.mark.parametrize("option", ALL_USES)
def test_each_use_changes_the_search(option):
    position = "fen r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"
    assert verdict(position, options=[option])[2] != verdict(position)[2]


def test_it_keeps_to_its_nodes_and_repeats_itself():
    assert verdict("startpos", "nodes 5000")[2] == 5000
    assert verdict("startpos", "nodes 5000") == verdict("startpos", "nodes 5000")


@pytest.mark.parametrize(
    "limit", ["nodes 0", "movetime 20", "wtime 300 btime 9999999999 winc 1", "wtime -5", "btime 9", "infinite"]
)
def test_every_limit_ends_with_a_legal_move(limit):
    chess.Board(FORK).parse_uci(verdict(f"fen {FORK}", limit)[0])


def test_it_answers_while_it_thinks_and_stops_when_told():
    with chess.engine.SimpleEngine.popen_uci(str(ENGINE), timeout=60) as engine:
        assert set(engine.options) == {"EvalFile", "Hash", "TryEarly", "NeverReduce", "AtHorizon"}
        with engine.analysis(chess.Board()) as analysis:
            assert analysis.get()["depth"] == 1
        assert analysis.wait().move in chess.Board().legal_moves
    talk = uci("go infinite", "isready", "stop").stdout
    assert talk.index("readyok") < talk.index("bestmove")
    assert subprocess.run([ENGINE], input=b"go\r\nquit\r\n", capture_output=True, timeout=60).returncode == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("position startpos moves e2e5", "illegal move"),
        ("position fen 8/8/8/8/8/8/8/8 w - -", "king"),
        ("position e2e4", "begins with startpos or fen"),
        ("go nodes many", "nodes takes a whole number"),
        ("go searchmoves e2e4", "does not take"),
        ("setoption name TryEarly value yes", "takes true or false"),
        ("setoption name TryErly value true", "there is no option"),
        ("setoption name EvalFile value absent.net", "absent.net"),
    ],
)
def test_it_does_not_play_on_after_a_command_that_it_cannot_follow(command, cause):
    done = uci(command, "go depth 1", status=1)
    assert cause in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no net of version 1"),
        (EMPTY_NET.replace(b"net 1", b"net 2"), "no net of version 1"),
        (EMPTY_NET.replace(b"chess768", b"halfkp"), "its inputs are"),
        (EMPTY_NET.replace(b" 1\n", b" 0\n"), "hidden units"),
        (EMPTY_NET[:-1], "take 1543 bytes, and should take 1544"),
        (EMPTY_NET[:-6] + b"\xff\x7f" * 3, "could overflow"),
    ],
    ids=["empty", "newer", "other inputs", "no units", "cut", "huge"],
)
def test_a_wrong_net_is_refused(tmp_path, content, cause):
    (tmp_path / "my net").write_bytes(content)
    message = uci(f"setoption name EvalFile value {tmp_path / 'my net'}", status=1).stderr
    assert "my net: " in message
    assert cause in message


def test_a_wide_net_does_not_overflow(tmp_path):
    hidden = 300
    numbers = [0] * 768 * hidden + [255] * hidden + [255] * hidden + [-254] * hidden + [0]
    (tmp_path / "net").write_bytes(b"forkscan-net 1 chess768 300\n" + np.array(numbers, "<i2").tobytes())
    assert uci(f"setoption name EvalFile value {tmp_path / 'net'}", "eval").stdout == f"eval {400 * hidden // 64}\n"


def test_a_net_of_version_1_is_read_as_documented(tmp_path):
    table = [0] * 768
    table[64 * 1 + 35], table[384 + 64 * 1 + (35 ^ 56)] = (
        204,
        51,
    )  # The knight on d5, as its own side and the other see it.
    numbers = [*table, 51, 64, -32, 255 * 16]
    (tmp_path / "net").write_bytes(b"forkscan-net 1 chess768 1\n" + np.array(numbers, "<i2").tobytes())
    printed = uci(f"setoption name EvalFile value {tmp_path / 'net'}", f"position fen {FORK}", "eval").stdout
    assert printed == f"eval {round(400 * (1.0**2 * 1 + 0.4**2 * -0.5 + 0.25))}\n"
