"""The study of a user's images: choose a recipe on hold-out images, then judge it once."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ...core.cautions import Caution
from ...core.dataset import Floats, Integers
from ...core.errors import NnetError
from ...core.model import Model
from ...core.readers.source import FilePath
from ..plan import Plan
from ..runner import Runner
from ..runs import Trial
from ..statistics import Estimate
from ..study.assessment import Assessment, assess
from ..study.baselines import Baselines
from ..study.thresholds import Thresholds, decide, positive_class, try_thresholds
from .baselines import image_baselines
from .cautions import cautions_about_test, unshared_error
from .division import Division
from .fitting import Fit, fit_network
from .sharpening import sharpened
from .sources import read_and_divide

DEFAULT_PLAN = Plan()


@dataclass(frozen=True, eq=False)
class Result:
    """`outputs` and `answers` are the tested network's, for each test image.

    `model` holds that network, unless the plan asked for it to be trained again on all images.
    `unshared` is the error without the test images that copy a training image, if some do.
    """

    plan: Plan
    division: Division
    fit: Fit
    model: Model
    outputs: Floats
    answers: Integers
    test: Assessment
    baselines: Baselines
    thresholds: Thresholds | None
    unshared: Estimate | None
    cautions: tuple[Caution, ...]

    task: ClassVar[str] = "classification"


def study_images(
    source: FilePath,
    labels: FilePath | None = None,
    test: FilePath | None = None,
    test_labels: FilePath | None = None,
    size: object = None,
    plan: Plan = DEFAULT_PLAN,
    runner: Runner | None = None,
) -> Result:
    """`source` and `test` are folders, or IDX or CSV with labels. `size` is like 32 or "48x64"."""
    runner = runner or Runner()
    return run_study(
        read_and_divide(source, labels, test, test_labels, size, plan, runner), plan, runner
    )


def run_study(division: Division, plan: Plan, runner: Runner) -> Result:
    train, test = division.train.data, division.test.data
    positive = positive_class(division.train.source, train.classes, train.labels, plan)
    fit = fit_network(division.train, plan, runner)
    held_out = fit.held_out, fit.held_out_labels
    decision = decide(*held_out, positive, plan)
    model = Model(fit.network, fit.recipe, train.classes, division.encoder, decision)

    outputs = fit.network.probabilities(test.inputs, runner.cores)
    answers = model.decide(outputs)
    baselines = image_baselines(train, test.inputs, plan.seed, runner.cores)
    known = (test.classes, train.labels, baselines.outputs, division.test.dependence)
    unshared = unshared_error(division, answers != test.labels)
    return Result(
        plan=plan,
        division=division,
        fit=fit,
        model=_refitted(model, fit.power, division, runner) if plan.refit else model,
        outputs=outputs,
        answers=answers,
        test=assess(outputs, test.labels, *known, positive, decision),
        baselines=baselines,
        thresholds=try_thresholds(outputs, test.labels, decision, *held_out) if decision else None,
        unshared=unshared,
        cautions=(*division.cautions, *cautions_about_test(division, unshared)),
    )


def _refitted(model: Model, power: float, division: Division, runner: Runner) -> Model:
    """The same recipe, on the test images too. Those of a class that it lacks are left out."""
    train, test = division.train.data, division.test.data
    test = test.take(np.flatnonzero(test.labels < len(train.classes)))
    inputs, labels = np.vstack([train.inputs, test.inputs]), np.append(train.labels, test.labels)
    trial = Trial(model.recipe, replace(train, inputs=inputs, labels=labels), {}, keep_network=True)
    [run] = runner.run([trial], "all images")
    if run.network is None:
        raise NnetError(f"the network could not be trained again on all images: {run.failure}")
    return replace(model, network=sharpened(run.network, power))
