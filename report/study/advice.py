"""Whether to use the network, in words. experiments/study/advice.py decides it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from ...core.cautions import Caution
from ...experiments.study.advice import GUESSES, LINEAR, Advice, Standing
from ..wording import listing, quoted
from .answers import Answer

SPOKEN = {
    "majority class": "always answering the commonest class",
    "mean": "always answering the mean",
    "random forest": "a random forest",
}
MEASURES = {"error": "error", "auc": "AUC", "rmse": "RMSE"}
MOST_NAMED = 3


def recommendation(
    advice: Advice | None, scores: Mapping[str, str], tested: str, cautions: Sequence[Caution]
) -> Answer:
    """`scores` has each model's figure on the advice's measure. `tested` counts the test rows."""
    if advice is None:
        return Answer("No other model was tried.", "")
    rival = SPOKEN.get(advice.baseline, advice.baseline)
    lead, evidence = _words(advice, rival, tested)
    detail = (
        f"The network's {MEASURES[advice.measure]} is {scores['network']}, against "
        f"{scores[advice.baseline]} for {rival}{evidence}."
    )
    if advice.simpler:
        simpler = f"{advice.simpler.capitalize()} ({scores[advice.simpler]})"
        detail += f" {simpler} is only a little behind, and is the choice if simplicity matters."
    for guess in set(GUESSES) & set(scores) - {advice.baseline}:
        detail += f" {SPOKEN[guess].capitalize()} gives {scores[guess]}."
    if advice.use == advice.baseline:
        detail += " The saved model is still the network."
    if leaks := [name for one in cautions if one.kind == "leak" for name in one.columns]:
        names = listing(map(quoted, leaks)) if len(leaks) <= MOST_NAMED else "the suspect columns"
        check = f"First check that {names} will be known when you need a prediction."
        return Answer(check, f"If so, {lead[0].lower()}{lead[1:]} {detail}")
    return Answer(lead, detail)


def _words(advice: Advice, rival: str, tested: str) -> tuple[str, str]:
    """The advice, and the end of the sentence that gives the two figures."""
    at = " at ranking" if advice.measure == "auc" else ""
    level = f", a gap that with {tested} could be chance"
    match advice.standing:
        case Standing.BEST:
            lead = "Use the network: it beats every baseline by more than chance explains."
            return lead, ", which comes closest"
        case Standing.AHEAD:
            return f"Use the network, though {rival} may do as well.", level
        case Standing.MATCHED if advice.baseline in LINEAR:
            return f"Use {rival}: it does as well as the network{at}, and is simpler.", level
        case Standing.MATCHED:
            return (
                f"Use {rival}: it does as well as the network{at}, and is a standard tool.",
                level,
            )
        case Standing.BEATEN:
            lead = f"Use {rival}: it does better than the network{at}."
            return lead, ", a gap that chance does not explain"
        case Standing.UNPROVEN:
            lead = f"Do not rely on the network: it is not shown to beat {rival}."
            return lead, f". Either the inputs say little, or {tested} cannot show what they say"


def advice_record(advice: Advice | None) -> dict[str, object] | None:
    return asdict(advice) | {"use": advice.use} if advice else None
