"""Fitting and scoring each entrant on one of the arena's tables.

nnet gets the table as pandas reads it. The peers get help: identifiers removed, dates split into
numbers, and missing values dealt with where they cannot take them.
"""

import logging
import time
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .measure import SHARED

ARENA = SHARED / "arena"
PEERS = ("CatBoost", "RealMLP")
WARM_UP_ROWS = 120

_warm: set[tuple[str, bool]] = set()
"""The entrants that this process has fitted once, so that no time includes loading code."""


class Fitted(NamedTuple):
    """`seconds` is the processor time of `fit`, or 0 if that was not measured."""

    score: float
    seconds: float = 0.0


def contest(entry: Mapping[str, str], entrants: Sequence[str]) -> dict[str, Fitted]:
    """`entry` is the table's row of the index. An entrant is a peer, or one of our efforts."""
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    return {entrant: _fit(entry, entrant) for entrant in entrants}


def _fit(entry: Mapping[str, str], entrant: str) -> Fitted:
    paths = (ARENA / f"{entry['table']}_{part}.csv.gz" for part in ("train", "test"))
    train, test = (pd.read_csv(path, na_values="?" if entrant in PEERS else None) for path in paths)
    known, actual = (frame.pop(entry["target"]).to_numpy() for frame in (train, test))
    regression = entry["task"] == "regression"
    options: dict[str, Any] = {}
    if entrant in PEERS:
        train, test = _helped(train, test, entry, impute=entrant == "RealMLP")
        nominal = list(train.select_dtypes(exclude="number"))
        options = {"cat_features" if entrant == "CatBoost" else "cat_col_names": nominal}
    if (entrant, regression) not in _warm:
        _model(entrant, regression).fit(train[:WARM_UP_ROWS], known[:WARM_UP_ROWS], **options)
        _warm.add((entrant, regression))

    model, started = _model(entrant, regression), time.process_time()
    model.fit(train, known, **options)
    seconds = time.process_time() - started
    if regression:
        squares = np.square(model.predict(test) - actual)
    else:
        truth = actual[:, None] == np.asarray(model.classes_)
        squares = np.square(model.predict_proba(test) - truth).sum(axis=1) + ~truth.any(axis=1)
    return Fitted(float(np.sqrt(squares.mean())), seconds)


def _model(entrant: str, regression: bool) -> Any:
    """With default settings, but for RealMLP's README's advice on probabilities."""
    if entrant == "CatBoost":
        from catboost import CatBoostClassifier, CatBoostRegressor

        kind = CatBoostRegressor if regression else CatBoostClassifier
        return kind(thread_count=1, random_seed=0, verbose=False, allow_writing_files=False)
    if entrant == "RealMLP":
        from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor

        common = {"device": "cpu", "n_threads": 1, "random_state": 0, "verbosity": 0}
        if regression:
            return RealMLP_TD_Regressor(**common)
        return RealMLP_TD_Classifier(val_metric_name="cross_entropy", use_ls=False, **common)
    from nnet import TableClassifier, TableRegressor

    return (TableRegressor if regression else TableClassifier)(effort=entrant, n_jobs=1)


def _helped(train: Any, test: Any, entry: Mapping[str, str], impute: bool) -> tuple[Any, Any]:
    rows, useless = len(train), list(filter(None, entry["not_features"].split("|")))
    both = pd.concat([train, test], ignore_index=True).drop(columns=useless)
    both = both.loc[:, both[:rows].notna().any()]
    for name in filter(None, entry["dates"].split("|")):
        dates = pd.to_datetime(both.pop(name))
        both[f"{name} day"] = (dates - dates[:rows].min()).dt.days
        both[f"{name} month"], both[f"{name} weekday"] = dates.dt.month, dates.dt.weekday
    for name in both.select_dtypes(exclude="number"):
        both[name] = both[name].fillna("missing").astype(str).astype(object)
    if impute:
        both = both.fillna(both[:rows].median(numeric_only=True))
    return both[:rows], both[rows:]
