"""The automatic table model against CatBoost and RealMLP, on real tables with fixed splits.

A score is the test RMSE of the target, or of the class probabilities. Each table has one core to
itself, on which every entrant is fitted in turn. Words after `arena:` narrow the work: names of
tables, `untuned` for those kept out of tuning, efforts, and `recorded` to take the peers' scores
from the arena's own file, which leaves no times to compare.
"""

import csv
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from dataclasses import replace
from statistics import geometric_mean

from nnet.experiments.plan import EFFORTS
from nnet.report.wording import counted

from .arena_tables import ARENA, PEERS, Fitted, contest
from .measure import Row, limit, one_core_each

UNTUNED = (
    *("juice", "sick", "satellite", "bank", "income"),
    *("concrete", "abalone", "pole", "diamonds"),
)
CLIP = 0.8, 1.25
"""Each table's ratio is kept within these, so that one which all models solve does not decide."""
SCORE_TARGETS = {("normal", "CatBoost"): 0.97, ("normal", "RealMLP"): 0.94}
SPEED_TARGETS = {("quick", "CatBoost"): 2, ("normal", "RealMLP"): 4, ("thorough", "RealMLP"): 1}
WORST_TABLE = 1.15

Results = Mapping[str, Mapping[str, Fitted]]
"""By table, and then by effort or peer."""


def arena(*words: str) -> Iterator[Row]:
    if not ARENA.is_dir():
        print("The arena's tables are not beside this checkout.", file=sys.stderr)
        return
    index = {row["table"]: row for row in _read("index.csv")}
    if unknown := set(words) - {*index, *EFFORTS, "untuned", "recorded"}:
        sys.exit(f"{', '.join(unknown)}: not a table, an effort, untuned or recorded")
    wanted = {*words, *(UNTUNED if "untuned" in words else ())}
    tables = [name for name in index if name in wanted] or list(index)
    efforts = [effort for effort in EFFORTS if effort in wanted] or list(EFFORTS)
    timed = "recorded" not in words
    # The largest first, so that no core is left alone with one at the end.
    tables.sort(key=lambda name: -int(index[name]["train_rows"]) * int(index[name]["columns"]))

    entrants = [*efforts, *PEERS]
    print(f"\n| Table | {' | '.join(entrants)} | Beaten by |\n|---|{'--:|' * len(entrants)}---|")
    results = {}
    with one_core_each() as pool:
        fitted = entrants if timed else efforts
        started = {pool.submit(contest, index[name], fitted): name for name in tables}
        for future in as_completed(started):
            name = started[future]
            results[name] = _recorded(name) | future.result()
            print(_line(name, results[name], efforts), flush=True)

    yield from summary(results, efforts, counted(len(results), "table"), timed)
    untuned = {name: one for name, one in results.items() if name in UNTUNED}
    if 0 < len(untuned) < len(results):
        yield from summary(untuned, efforts, counted(len(untuned), "untuned table"), timed)


def summary(results: Results, efforts: Sequence[str], title: str, timed: bool) -> Iterator[Row]:
    for effort in efforts:
        work = f"Arena, {title}, {effort}"
        for peer in PEERS:
            ratios = _ratios(results, effort, peer)
            most = SCORE_TARGETS.get((effort, peer), 1.0)
            row = limit(f"{work}: score over {peer}'s", _mean_ratio(ratios), most, "")
            losses = sorted(name for name, ratio in ratios.items() if ratio > 1)
            yield replace(row, note=f"{peer} wins on {', '.join(losses) or 'none'}")
            if timed:
                ours, theirs = (
                    geometric_mean(one[entrant].seconds for one in results.values())
                    for entrant in (effort, peer)
                )
                yield Row(f"{work}: fit", ours, peer, theirs, SPEED_TARGETS.get((effort, peer)))
        if effort == "normal":
            ratios = _ratios(results, effort, "CatBoost")
            worst = max(ratios, key=ratios.__getitem__)
            row = limit(f"{work}: worst score over CatBoost's", ratios[worst], WORST_TABLE, "")
            yield replace(row, note=worst)
        if effort == "thorough" and "normal" in efforts:
            ratio = _mean_ratio(_ratios(results, effort, "normal"))
            yield limit(f"{work}: score over normal's", ratio, 1, "")


def _ratios(results: Results, ours: str, theirs: str) -> dict[str, float]:
    return {name: one[ours].score / one[theirs].score for name, one in results.items()}


def _mean_ratio(ratios: Mapping[str, float]) -> float:
    return geometric_mean(min(max(ratio, CLIP[0]), CLIP[1]) for ratio in ratios.values())


def _line(name: str, fits: Mapping[str, Fitted], efforts: Sequence[str]) -> str:
    """Each entrant's score and time, and the peers that beat our default effort."""
    ours = fits["normal" if "normal" in efforts else efforts[0]].score
    cells = [
        f"{fit.score:,.5g}" + (f" in {fit.seconds:.3g} s" if fit.seconds else "")
        for fit in (fits[entrant] for entrant in (*efforts, *PEERS))
    ]
    winners = [
        f"{peer} ({ours / fits[peer].score:.2f})" for peer in PEERS if fits[peer].score < ours
    ]
    return (
        f"| {name}{' (untuned)' * (name in UNTUNED)} | {' | '.join(cells)} | {', '.join(winners)} |"
    )


def _recorded(table: str) -> dict[str, Fitted]:
    scores = {row["peer"]: row["rmse"] for row in _read("peers.csv") if row["table"] == table}
    return {peer: Fitted(float(scores[peer.lower()])) for peer in PEERS}


def _read(name: str) -> list[dict[str, str]]:
    with (ARENA / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
