"""The simpler models that a network has to beat, from scikit-learn and untuned.

Each has a budget that grows with the rows, and is cut down to fit it. Costs are counted from the
data's shape, in units of about a nanosecond, so every machine gives one result.
"""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import ensemble, feature_selection, linear_model
from threadpoolctl import threadpool_limits

from ...core.dataset import Dataset, Floats, Integers
from ...core.encoding import Encoder
from ...core.splitting import hold_out, sample
from ...core.tasks import task_of
from ..splits import Split

TREES = 100
TREES_PER_JOB = 5
MOST_DRAWN = 20_000
"""Rows for each tree. Beyond this a tree's rows outgrow the processor's cache."""
ROUNDS, FEWEST_ROUNDS = 100, 10
ITERATIONS, FEWEST_ITERATIONS = 1_000, 100
MOST_TREE_INPUTS = 300
MOST_OUTPUTS = 10_000_000
"""Rows times classes. A fit holds several arrays of this size."""
BUDGET = 3e9
"""For each baseline, up to 10,000 rows. From there it grows as their square root."""

View = tuple[Dataset, Floats]
"""Training rows, and the inputs to predict for, in one encoding."""


@dataclass(frozen=True, eq=False)
class Baselines:
    """`outputs` are shaped like a network's, the simplest model first.

    `bounds` has a sentence for each model that was cut down, or left out, to save time.
    """

    outputs: Mapping[str, Floats]
    bounds: Mapping[str, str]


@dataclass(frozen=True)
class _Rival:
    """Its outputs are the mean of its jobs'. `cuts` complete "To save time, it used"."""

    name: str
    jobs: Sequence[Callable[[], Floats]]
    cuts: Sequence[str] = ()


def baseline_outputs(
    train: Dataset, inputs: Floats, seed: int, cores: int, plain: View | None = None
) -> Baselines:
    """Each baseline's outputs for `inputs`, after training on `train`.

    An encoding that tames outliers also bends straight lines. Given the same rows in a `plain`
    encoding, the linear model takes whichever serves it better on held-out training rows.
    """
    budget = BUDGET * math.sqrt(max(1, len(train) / 10_000))
    # Libraries advise on settings that are ours. More threads would add up in another order.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        narrow, cuts = _narrowed((train, inputs))
        rivals = [
            _linear([(train, inputs), *([plain] if plain else [])], budget, seed),
            *(make(narrow, budget, seed, [*cuts]) for make in (_forest, _boosting)),
        ]
        outputs = {"majority class" if train.classes else "mean": _guess(train, len(inputs))}
        with ThreadPoolExecutor(cores) as pool:
            started = [pool.map(lambda job: job(), rival.jobs) for rival in rivals[::-1]][::-1]
            for rival, results in zip(rivals, started, strict=True):
                if rival.jobs:
                    outputs[rival.name] = np.asarray(sum(results)) / len(rival.jobs)
    return Baselines(outputs, {one.name: _bound(one) for one in rivals if one.cuts or not one.jobs})


def table_baselines(split: Split, encoder: Encoder, seed: int, cores: int) -> Baselines:
    """The baselines of a table, on the network's own inputs."""
    train, test = encoder.encode(split.train), encoder.encode(split.test)
    numbers = [place for place, one in enumerate(split.train.columns) if one.kind == "number"]
    if not numbers or train.inputs.size > MOST_OUTPUTS:
        return baseline_outputs(train, test.inputs, seed, cores)
    tables = [
        replace(table, columns=tuple(table.columns[place] for place in numbers))
        for table in (split.train, split.test)
    ]
    standard, plain = Encoder.fit(tables[0]), [train.inputs.copy(), test.inputs.copy()]
    for inputs, table in zip(plain, tables, strict=True):
        inputs[:, [encoder.spans[place].start for place in numbers]] = standard.encode(table).inputs
    return baseline_outputs(
        train, test.inputs, seed, cores, (replace(train, inputs=plain[0]), plain[1])
    )


def _bound(rival: _Rival) -> str:
    if not rival.jobs:
        return f"{rival.name.capitalize()} was left out, as too slow for so many classes."
    return f"To save time, {rival.name} used {' and '.join(rival.cuts)}."


def _guess(train: Dataset, rows: int) -> Floats:
    if not train.classes:
        return np.full((rows, 1), np.average(train.labels, weights=train.weights))
    counts = np.bincount(train.labels, train.weights, len(train.classes))
    return np.tile(counts / counts.sum(), (rows, 1))


def _linear(views: Sequence[View], budget: float, seed: int) -> _Rival:
    train, cuts = views[0][0], list[str]()
    width, scores = train.inputs.shape[1], _scores(train)
    if train.classes:
        per_row = 40 + scores * (10 + width / 10) + width / 2
        rows = _sampled(train, budget / (FEWEST_ITERATIONS * per_row), seed, cuts)
        iterations = min(ITERATIONS, max(FEWEST_ITERATIONS, int(budget / (per_row * len(rows)))))
        name, model = "logistic regression", linear_model.LogisticRegression(max_iter=iterations)
    else:
        rows = _sampled(train, max(2_000, 4 * budget / width**2), seed, cuts)
        name, model = "ridge regression", linear_model.RidgeCV(np.logspace(-2, 4, 7))

    def loss(view: View) -> float:
        few = rows[sample(_strata(train)[rows], len(rows) // 4 + 500, seed)]
        kept, held = (view[0].take(few[part]) for part in hold_out(_strata(train)[few], 0.3, seed))
        outputs = _outputs(model, kept, held.inputs)
        return float(task_of(train).squared_errors(outputs, held.labels).mean())

    def job() -> Floats:
        data, inputs = min(views, key=loss) if views[1:] else views[0]
        return _outputs(model, data.take(rows), inputs)

    return _Rival(name, [job], cuts)


def _forest(view: View, budget: float, seed: int, cuts: list[str]) -> _Rival:
    """A few trees at a time, since many classes make them large."""
    train, width = view[0], view[0].inputs.shape[1]
    per_input = 14 * math.log2(len(train)) * (1 + _scores(train) / 40)
    kind, tried = ensemble.RandomForestClassifier, math.isqrt(width)
    if not train.classes:
        kind, tried = ensemble.RandomForestRegressor, width
        if (affordable := int(budget / (TREES * per_input * len(train)))) < width / 1.5:
            tried = max(affordable, math.ceil(width / 3))
            cuts.append(f"{tried} of {width} inputs for each split")
    drawn = int(min(budget / (TREES * per_input * (1 + tried)), MOST_OUTPUTS / 5 / _scores(train)))
    drawn = min(drawn, MOST_DRAWN)
    drawn = len(train) if drawn > len(train) / 1.5 else drawn
    if drawn < len(train):
        cuts.append(f"{drawn:,} of the {len(train):,} rows for each tree")
    forest = partial(kind, TREES_PER_JOB, max_features=tried)
    seeds = np.random.SeedSequence(seed).generate_state(TREES // TREES_PER_JOB).tolist()
    forests = (partial(forest, max_samples=drawn, random_state=one) for one in seeds)
    jobs = [partial(lambda make: _outputs(make(), *view), make) for make in forests]
    return _Rival("random forest", jobs, cuts)


def _boosting(view: View, budget: float, seed: int, cuts: list[str]) -> _Rival:
    """A round grows a tree for each class. Fewer rounds take longer steps."""
    (train, inputs), width = view, view[0].inputs.shape[1]
    per_row, per_tree = 60 + 3 * width, 3e6 + 6e4 * width
    affordable = budget / (FEWEST_ROUNDS * _scores(train)) - per_tree
    if affordable <= 0 and _scores(train) > FEWEST_ROUNDS:
        return _Rival("gradient boosting", [])
    rows = _sampled(train, max(10_000, affordable / per_row / 3), seed, cuts)
    rounds = int(1.5 * budget / (_scores(train) * (per_tree + per_row * len(rows))))
    rounds = min(ROUNDS, max(FEWEST_ROUNDS, rounds))
    if rounds < ROUNDS:
        cuts.append(f"{rounds} larger steps in place of {ROUNDS}")
    kinds = ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier
    model = kinds[bool(train.classes)](
        learning_rate=min(0.5, 0.1 * ROUNDS / rounds),
        max_iter=rounds,
        min_samples_leaf=min(20, 1 + len(rows) // 20),
        l2_regularization=1,  # Without it, long steps and rare classes diverge.
        early_stopping=False,
        random_state=seed,
    )

    def job() -> Floats:
        with threadpool_limits(1, "openmp"):  # Each thread has a limit of its own.
            return _outputs(model, train.take(rows), inputs)

    return _Rival("gradient boosting", [job], cuts)


def _outputs(model: Any, train: Dataset, inputs: Floats) -> Floats:
    if len(np.unique(train.labels)) == 1:
        return _guess(train, len(inputs))
    if train.classes:
        model.fit(train.inputs, train.labels, sample_weight=train.weights)
        outputs = np.zeros((len(inputs), len(train.classes)), np.float32)
        outputs[:, model.classes_] = model.predict_proba(inputs)
        return outputs
    # The libraries' sums are in single precision, and their tolerances are absolute.
    low, span = train.labels.min(), np.ptp(train.labels)
    model.fit(train.inputs, (train.labels - low) / span, sample_weight=train.weights)
    return np.asarray(low + span * model.predict(inputs).astype(float)[:, None])


def _narrowed(view: View) -> tuple[View, list[str]]:
    """For the trees, the inputs that by themselves say most about the target."""
    train, inputs = view
    if (width := inputs.shape[1]) <= 2 * MOST_TREE_INPUTS:
        return view, []
    labels = train.labels if train.classes else train.labels.argsort().argsort()
    test = feature_selection.f_classif if train.classes else feature_selection.f_regression
    with np.errstate(all="ignore"):
        best = np.sort(np.argsort(-test(train.inputs, labels)[0], kind="stable")[:MOST_TREE_INPUTS])
    cut = f"the {MOST_TREE_INPUTS} most telling of {width:,} inputs"
    return (replace(train, inputs=train.inputs[:, best]), inputs[:, best]), [cut]


def _sampled(train: Dataset, most: float, seed: int, cuts: list[str]) -> Integers:
    rows = sample(_strata(train), int(min(max(most, 1_000), MOST_OUTPUTS / _scores(train))), seed)
    if len(rows) < len(train):
        cuts.append(f"{len(rows):,} of the {len(train):,} rows")
    return rows


def _strata(train: Dataset) -> Integers:
    return task_of(train).strata(train.labels)


def _scores(train: Dataset) -> int:
    """How many numbers a model fits for each row."""
    return len(train.classes) if len(train.classes) > 2 else 1
