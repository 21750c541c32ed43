"""Concepts: tactic tests with names, each of which becomes a column of True and False."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from . import _core
from ._checks import ByName, some_of, wrong_type
from ._errors import UsageError

# Proofs take most of the time, so these ask for one only where a move looks sound without it.
_MOTIFS = {
    "fork": "fork+winning+proven",
    **{f"{piece}_fork": f"{piece}+fork+winning+proven" for piece in _core.piece_names},
    "pin": "pin+safe+proven",
    "skewer": "skewer+safe+proven",
    "discovered_attack": "discovered+safe+proven",
    "double_check": "double_check+safe",
}
_OUTCOMES = {"": "", "_played": "+played", "_missed": "+missed"}
_READY = {
    motif + ending: f"mover:{terms}{term}" for motif, terms in _MOTIFS.items() for ending, term in _OUTCOMES.items()
}
CONCEPTS: Mapping[str, str] = MappingProxyType(ByName(_READY, "ready concept"))

Concepts = Mapping[str, str] | Iterable[str] | None


def named_tests(concepts: Concepts) -> dict[str, str]:
    """From tests by name, or from one or more names of the ready set."""
    if not isinstance(concepts, Mapping):
        return {name: CONCEPTS[name] for name in some_of("concepts", [] if concepts is None else concepts, CONCEPTS)}
    for name, test in concepts.items():
        if not isinstance(name, str):
            raise wrong_type("a concept's name", name, "a string")
        if not name or not name.isprintable():
            raise UsageError(f"a concept's name is {name!r}; it must be one or more printable characters")
        if not isinstance(test, str):
            raise wrong_type(f"the concept {name!r}", test, 'a tactic test such as "mover:fork+winning+proven"')
        try:
            _core.TacticTests([test.encode(errors="backslashreplace").decode()])  # UTF-8 has no surrogates.
        except UsageError as error:
            raise UsageError(f"the concept {name!r}: {error}") from None
    return dict(concepts)
