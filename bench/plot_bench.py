"""Plots what `forkscan bench --json` prints: one result by ISA, or several side by side.

forkscan bench --json | python3 bench/plot_bench.py bench.png
python3 bench/plot_bench.py bench.png old.json new.json
"""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

JOB = ("split", "parse", "encode", "cut", "compress", "write", "store", "whole_job")
DARK_GREY = "0.25"


@dataclass
class Times:
    """CPU ns a position by kernel and stage, and their spreads. Version 1.0.0 recorded no spreads."""

    isa: str
    ns: dict[str, float]
    spreads: dict[str, float]


@dataclass
class Rate:
    """Million positions a second, at a number of threads or of one rank."""

    place: int
    millions: float
    spread: float
    is_contended: bool
    is_slow: bool

    @property
    def whisker(self) -> float:
        """A spread is a share of time, so it lowers a rate by less than that share."""
        return self.millions - self.millions / (1 + self.spread)


@dataclass
class Result:
    file: str
    description: str
    chosen: Times
    isas: list[Times]
    scaling: list[Rate]
    ranks: list[Rate]


def printable(text: str, most: int = 150) -> str:
    """Fonts have no control characters, and a long name would squeeze the panels."""
    text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 2 :]}"


def amount(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1e15:
        raise ValueError(f"{value!r} stands where a number from 0 to 1e15 belongs")
    return value


def times_of(entry: dict[str, Any]) -> Times:
    ns = {name: amount(value) for name, value in entry["ns_per_position"].items()}
    return Times(str(entry["isa"]), ns, {name: amount(value) for name, value in entry.get("spread", {}).items()})


def rate_of(entry: dict[str, Any], place: str) -> Rate:
    millions, spread = amount(entry["positions_per_second"]) / 1e6, amount(entry.get("spread", 0))
    return Rate(int(amount(entry[place])), millions, spread, bool(entry.get("contended")), bool(entry.get("slow")))


def describe(report: dict[str, Any]) -> str:
    facts = [str(report[key]) for key in ("program_version", "cpu", "host", "compiler", "date") if key in report]
    doubts = sorted({warning["kind"] for warning in report.get("warnings", [])})
    if doubts:
        facts.append(f"warned of {' and '.join(doubts)}")
    if "spread" not in report:
        facts.append("spread unknown")
    return f"forkscan {', '.join(facts)}"


def read_result(file: str) -> Result:
    try:
        # Given bytes, the json module knows byte-order marks and UTF-16.
        report = json.loads(sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes())
        isas = [times_of(entry) for entry in report["isas"]]
        scaling = [rate_of(entry, "threads") for entry in report["scaling"]]
        ranks = [rate_of(entry, "rank") for entry in report.get("cluster", {}).get("ranks", [])]
        if not isas or not scaling:
            raise ValueError("it has no measurements")
        return Result(file, describe(report), times_of(report), isas, scaling, ranks)
    except OSError as error:
        problem = str(error.strerror)
    except KeyError as error:
        problem = f"is no result of forkscan bench --json: {error} is missing"
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        problem = f"is no result of forkscan bench --json: {error}"
    sys.exit(printable(f"{'stdin' if file == '-' else file}: {problem}", 500))


def draw_times(panel: Axes, names: list[str], series: list[Times], title: str, *, shows_change: bool) -> None:
    """A row for each name, with a dot for each series. The times lie too far apart for a linear axis.

    Small changes do not show on such an axis, so with `shows_change` they are written beside the dots.
    """
    step = 0.8 / len(series)
    for row, name in enumerate(names):
        panel.axhspan(row - 0.5, row + 0.5, color="0.95" if row % 2 else "white", linewidth=0, zorder=0)
        for index, times in enumerate(series):
            if not (ns := times.ns.get(name)):
                continue
            height, whisker = row - 0.4 + (index + 0.5) * step, ns * times.spreads.get(name, 0)
            panel.errorbar(ns, height, xerr=[[0], [whisker]], fmt="o", markersize=4.5, color=f"C{index}", capsize=2)
            label = f"{ns:,.0f}" if ns >= 100 else f"{ns:.1f}"
            if shows_change and index > 0 and (first := series[0].ns.get(name)):
                label += f" ({round(100 * (ns / first - 1)):+}%)"
            panel.annotate(label, (ns + whisker, height), (6, 0), textcoords="offset points", va="center", fontsize=8)
    panel.set_yticks(range(len(names)), [printable(name, 24) for name in names], parse_math=False)
    panel.set(
        title=title, xlabel="CPU ns a position, one thread (log scale)", xscale="log", ylim=(len(names) - 0.5, -0.5)
    )
    left, right = panel.get_xlim()
    panel.set_xlim(left / 1.2, right * (right / left) ** (0.35 if shows_change else 0.15))  # Room for the labels.
    panel.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    panel.xaxis.set_minor_formatter(NullFormatter())


def draw_scaling(panel: Axes, results: list[Result], colors: list[str]) -> None:
    for result, color in zip(results, colors, strict=True):
        threads, rates = [rate.place for rate in result.scaling], [rate.millions for rate in result.scaling]
        whiskers = [[rate.whisker for rate in result.scaling], [0] * len(rates)]
        panel.errorbar(threads, rates, yerr=whiskers, fmt="o-", color=color, capsize=3)
        panel.plot(threads, [rates[0] * count for count in threads], ":", color=color)
    # One entry of the legend for each kind of mark, as the colours are explained below the panels.
    panel.plot([], [], "o-", color=DARK_GREY, label="measured")
    if any(len(result.scaling) > 1 for result in results):
        panel.plot([], [], ":", color=DARK_GREY, label="ideal")
    contended = [(rate.place, rate.millions) for result in results for rate in result.scaling if rate.is_contended]
    if contended:
        panel.plot(*zip(*contended, strict=True), "x", color="black", markersize=12, label="contended")
    counts = sorted({rate.place for result in results for rate in result.scaling})
    ticks = [count for count in counts if count == counts[0] or count >= counts[-1] / 8]  # Others would overlap.
    panel.set(title="Whole job, wall time", xlabel="threads", ylabel="million positions a second", xticks=ticks)
    panel.set_ylim(0, 1.08 * panel.get_ylim()[1])
    panel.legend(loc="lower right")


def draw_ranks(panel: Axes, results: list[Result], colors: list[str]) -> None:
    clusters = [(result.ranks, color) for result, color in zip(results, colors, strict=True) if result.ranks]
    width = 0.8 / len(clusters)
    for index, (ranks, color) in enumerate(clusters):
        for rank in ranks:
            place, hatch = rank.place - 0.4 + (index + 0.5) * width, "///" if rank.is_slow else None
            panel.bar(place, rank.millions, width, color=color, hatch=hatch, yerr=[[rank.whisker], [0]], capsize=2)
            if rank.is_contended:
                panel.plot(place, rank.millions, "x", color="black", markersize=9)
    slow = Patch(facecolor="white", edgecolor="black", hatch="///", label="slow")
    (contended,) = panel.plot([], [], "x", color="black", label="contended")
    panel.legend(handles=[slow, contended], loc="upper right", ncols=2)
    panel.set(title="All ranks at once", xlabel="rank", ylabel="million positions a second")
    panel.set_ylim(0, 1.15 * panel.get_ylim()[1])  # Room for the legend.
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))


def draw(results: list[Result]) -> Figure:
    is_single = len(results) == 1
    if is_single:
        series = results[0].isas
        labels = [times.isa for times in series]
        colors = [f"C{len(series) - 1}"]  # The job runs with the chosen ISA, which is the last.
    else:
        series = [result.chosen for result in results]
        labels = [f"{result.file}: {result.chosen.isa}, {result.description}" for result in results]
        colors = [f"C{index}" for index in range(len(results))]

    columns = 4 if any(result.ranks for result in results) else 3
    height = 2.5 + max(len(series), 3) * (1 if is_single else 1.2)
    figure = Figure(figsize=(4.4 * columns, height), layout="constrained")
    title = printable(results[0].description) if is_single else "forkscan bench"
    figure.suptitle(f"{title}\nThe best round; a whisker covers at least three rounds in four", parse_math=False)
    panels = figure.subplots(1, columns)
    kernels = list(dict.fromkeys(name for times in series for name in times.ns if name not in JOB))
    draw_times(panels[0], kernels, series, "The kernels alone", shows_change=not is_single)
    draw_times(panels[1], list(JOB), series, "The default job, by stage", shows_change=not is_single)
    draw_scaling(panels[2], results, colors)
    if columns == 4:
        draw_ranks(panels[3], results, colors)

    # The legend has a strip of its own, as older versions of Matplotlib leave no room for one outside the panels.
    strip = (0.15 + 0.25 * (1 if is_single else len(series))) / height
    figure.set_layout_engine("constrained", rect=(0, strip, 1, 1 - strip))
    patches = [Patch(color=f"C{index}") for index in range(len(series))]
    legend = figure.legend(patches, ["?"] * len(series), loc="lower center", ncols=len(series) if is_single else 1)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=printable(label), parse_math=False)  # Set here, or a leading underscore would hide the label.
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("picture", help="the file to write, such as bench.png")
    parser.add_argument("results", nargs="*", default=["-"], help="default: standard input")
    args = parser.parse_args()
    if args.picture.lower().endswith(".json"):
        parser.error("name the picture first, and then the results")
    figure = draw([read_result(file) for file in args.results])
    try:
        figure.savefig(args.picture)
    except (OSError, ValueError) as error:
        sys.exit(printable(f"{args.picture}: {error}", 500))


if __name__ == "__main__":
    main()
