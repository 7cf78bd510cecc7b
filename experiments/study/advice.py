"""Which model to use: the network, a baseline that does as well, or none."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from ...core.dataset import Floats
from ..statistics import Difference, Finding, Verdict, judge

GUESSES = ("majority class", "mean")
"""The baselines that ignore the inputs."""
LINEAR = ("logistic regression", "ridge regression")
FEW_ROWS = 30
"""Fewer test rows than this give only rough figures."""
SMALL_LEAD = 0.05
"""A lead below this share of the baseline's loss is small. If it could be chance, it is none."""


class Standing(StrEnum):
    BEST = "best"
    AHEAD = "ahead"
    """Well ahead of every baseline, but of one of them by no more than chance explains."""
    MATCHED = "matched"
    BEATEN = "beaten"
    UNPROVEN = "unproven"
    """Not shown to beat a guess."""


@dataclass(frozen=True)
class Advice:
    """Where the network stands on `measure`, and the `baseline` that decides it.

    `simpler` is a linear model that is not advised, being behind, but only by a little.
    """

    standing: Standing
    baseline: str
    measure: str
    simpler: str | None = None

    @property
    def use(self) -> str | None:
        if self.standing in (Standing.BEST, Standing.AHEAD):
            return "network"
        return None if self.standing is Standing.UNPROVEN else self.baseline


@dataclass(frozen=True, eq=False)
class Contest:
    """The network against each baseline on one measure, of which `differ` is the paired test."""

    measure: str
    baselines: Mapping[str, Floats]
    differ: Callable[[Floats, Floats], Difference]
    findings: Mapping[str, Finding]

    @classmethod
    def of(
        cls,
        measure: str,
        ours: Floats,
        baselines: Mapping[str, Floats],
        differ: Callable[[Floats, Floats], Difference],
    ) -> "Contest":
        findings = judge([differ(ours, theirs) for theirs in baselines.values()])
        return cls(measure, baselines, differ, dict(zip(baselines, findings, strict=True)))

    def advice(self, loss: float, proven: bool = False) -> Advice | None:
        """`loss` is how far the network falls short of perfect on this measure.

        It is `proven` if another measure has shown that it beats the guess.
        """
        if not self.findings:
            return None
        gains = {name: one.difference.gain for name, one in self.findings.items()}
        verdicts = {
            name: self.findings[name].verdict for name in sorted(gains, key=gains.__getitem__)
        }
        guess = next((name for name in verdicts if name in GUESSES), None)
        rivals = [name for name in verdicts if name != guess]
        winners = [name for name in rivals if verdicts[name] is Verdict.WORSE]
        if winners and (guess is None or self._beats(winners[0], guess)):
            return Advice(Standing.BEATEN, winners[0], self.measure)
        # Whether there is anything to learn is one question, so it needs no correction.
        if guess and not (proven or _is_ahead(self.findings[guess].difference)):
            return Advice(Standing.UNPROVEN, guess, self.measure)
        near = [name for name in rivals if gains[name] <= SMALL_LEAD * (loss + gains[name])]
        close = [name for name in rivals if verdicts[name] is not Verdict.BETTER]
        linear = next((name for name in near if name in LINEAR), None)
        if linear and linear in close:
            return Advice(Standing.MATCHED, linear, self.measure)
        if level := [name for name in close if name in near]:
            return Advice(Standing.MATCHED, level[0], self.measure, linear)
        if close:
            return Advice(Standing.AHEAD, close[0], self.measure, linear)
        return Advice(Standing.BEST, next(iter(rivals or verdicts)), self.measure, linear)

    def _beats(self, first: str, second: str) -> bool:
        return _is_ahead(self.differ(self.baselines[first], self.baselines[second]))


def _is_ahead(difference: Difference) -> bool:
    return judge([difference])[0].verdict is Verdict.BETTER
