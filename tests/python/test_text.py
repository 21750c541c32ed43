"""Encodings, line ends, and the names of files and members."""

import gzip
import struct
import zipfile
import zlib

import pytest

from inputs_support import FENS, read
from support import run

PRINTED = (
    '[Event "Café"]\n\n1. ♘f3 ♞f6 2. g3 g6 3. ♗g2 ♝g7 4. O\u2011O 4…\u00a0O\u2013O 1—0\n\n[Event "b"]\n\n1. d4 ½-½\n'
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
def test_printed_chess_reads_alike_in_every_unicode(tmp_path, encoding):
    path = tmp_path / "games.pgn"
    path.write_text(PRINTED, encoding)
    reading = read(path, tmp_path, "--strict")
    assert reading.moves == "g1f3 g8f6 g2g3 g7g6 f1g2 f8g7 e1h1 e8h8 - d2d4 -"
    assert reading.results == "1 -1 1 -1 1 -1 1 -1 1 0 0"
    assert reading.offsets[-1] == len(PRINTED[: PRINTED.index('[Event "b"')].encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_offsets_count_the_files_bytes_over_many_slices(tmp_path, encoding):
    games = [f'[Event "{"é" * (number % 97)}"]\n\n1. e4 {{“…”}} ½\u2013½\n\n' for number in range(6000)]
    path = tmp_path / "games.pgn"
    path.write_text("".join(games), encoding)
    reading = read(path, tmp_path, "--strict")
    assert set(reading.results.split()) == {"0"}
    data, start = path.read_bytes(), "[Event".encode(encoding).removeprefix("".encode(encoding))
    assert len(set(reading.offsets)) == len(games)
    assert all(data.startswith(start, offset) for offset in reading.offsets)


def test_a_stray_carriage_return_does_not_double_the_line_numbers(tmp_path):
    path = tmp_path / "list.fen"
    path.write_bytes(("\r\n".join([FENS[0]] * 20) + f"\r{FENS[1]}\r\nbad\r\n").encode())
    reading = read(path, tmp_path)
    assert len(reading.fens) == 21
    assert "list.fen:22: not a FEN" in reading.stderr


def test_headings_in_other_scripts_are_told_apart(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(f"FEN,глубина,result\n{FENS[0]},22,1-0\n")
    assert (
        "names no column"
        in run("extract", path, "-o", tmp_path / "out.h5", "--score-column", "оценка", status=2).stderr
    )
    table = f"FEN,глубина,Оценка\n{FENS[0]},22,35\n"
    path.write_text(table)
    assert read(path, tmp_path, "--score-column", "оценка").scores == "35"
    path.write_text(table, "cp1251")
    assert read(path, tmp_path, "--score-column", "оценка", "--encoding", "cp1251").scores == "35"
    assert "no encoding" in run("extract", path, "-o", tmp_path / "out.h5", "--encoding", "runes", status=2).stderr


def test_zip_members_keep_their_names(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("партии/Réti 棋.fen", f"{FENS[0]}\nbad\n")
    done = run("extract", "a.zip", "-o", "out.h5", cwd=tmp_path, env={"LC_ALL": "C"})
    assert "a.zip/партии/Réti 棋.fen:2: not a FEN" in done.stderr


def gzip_member(data, name_size):
    """With a name, a comment, an extra field and a checksum of the header."""
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + struct.pack("<H", 6) + b"ab\x02\0xy" + b"n" * name_size + b"\0note\0"
    return header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + gzip.compress(data)[10:]


def test_a_gzip_header_may_lie_across_any_block_boundary(tmp_path):
    line, block = f"{FENS[0]}\n".encode(), 1 << 16
    shortest = len(gzip_member(line, 0))
    for gap in range(40):
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / f"in/{gap}").write_bytes(gzip_member(line, block - shortest - gap) + gzip_member(line, 3))
    (tmp_path / "in/long").write_bytes(gzip_member(line, 5 * block))
    assert read(tmp_path / "in", tmp_path, "--strict").fens == 81 * [FENS[0]]


@pytest.mark.parametrize("name", ["[2024]", "[a,b]", "[]", "++", "%%", "{}"])
def test_an_input_is_the_file_of_that_name(tmp_path, name):
    for other in ("2024", "a", "b"):
        (tmp_path / other).write_text(FENS[0])
    (tmp_path / name).write_text(FENS[1])
    run("extract", name, "-o", f"{name}.h5", cwd=tmp_path)
    assert run("export", f"{name}.h5", "--to", "fen", "-o", "-", cwd=tmp_path).stdout == f"{FENS[1]}\n"
