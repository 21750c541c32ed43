"""The first rows as a text table."""

from . import _core
from ._cells import Lists
from ._errors import Error
from ._flat import BASIC_PATHS, label_cells, metadata_cells, paths_under, tag_cells
from ._parts import InParts

SHOWN_ROWS = 5
LONGEST_TEXT = 24
NEVER_SHOWN = ("turn", "plies_to_mate", "base_seconds", "increment_seconds")  # Other columns say the same.


def _shown(value: object) -> str:
    """A file's text cannot break a line, or steer the terminal."""
    text = "-" if value is None else _core.printable(value if isinstance(value, bytes) else str(value).encode())
    return text if text.isprintable() else text.encode("unicode_escape").decode()


def _lines(rows: InParts) -> list[str]:
    paths = [*BASIC_PATHS, *paths_under(rows._paths(), "metadata", "tags")]
    part = rows._part(0, min(len(rows), SHOWN_ROWS), paths)
    table = []
    for name, cells in [*label_cells(part, part.checked()), *metadata_cells(part.columns), *tag_cells(part.columns)]:
        values = [] if isinstance(cells, Lists) else [cells[row] for row in range(len(part))]
        if name in NEVER_SHOWN or all(value is None for value in values):
            continue
        texts = [_shown(value) for value in (name, *values)]
        if name != "fen":
            texts = [text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 3] + "..." for text in texts]
        align = str.ljust if any(isinstance(value, bytes) for value in values) else str.rjust
        table.append([align(text, max(map(len, texts))) for text in texts])
    return ["  ".join(line).rstrip() for line in zip(*table, strict=True)]


def preview(title: str, rows: InParts) -> str:
    """Columns that are null in all of the rows shown are left out."""
    try:
        lines = _lines(rows)
    except (
        Error,
        IndexError,
        TypeError,
        ValueError,
    ) as error:  # Rows that are damaged, or put together wrongly, must still print.
        return f"{title}\nno preview: {str(error).splitlines()[0]}"
    more = [f"... and {len(rows) - SHOWN_ROWS:,} more"] if len(rows) > SHOWN_ROWS else []
    return "\n".join([title, *lines, *more])
