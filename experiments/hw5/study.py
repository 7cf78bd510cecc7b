"""The hw5 study: sweeps, a joint search, and the climb to a committee of convolutional nets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.dataset import Floats
from ...core.errors import NnetError
from ...core.model import Model
from ..image_recipes import digit_committee
from ..runner import Runner
from ..runs import Trial
from ..sweep import Sweep
from . import search
from .climb import Gain, Published, Step, beside_published, gains_of, step_of
from .data import Images
from .search import Errors, Job, Line
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Result:
    """`steps` begins with the joint search's winner, and ends with the submitted committee.

    Its members follow the recipe of `preferred`, the step that did best on the hold-out set, and
    were trained on the hold-out images too. `gains[i]` compares step i + 1 with step i.
    """

    images: Images
    settings: Settings
    sweeps: Mapping[str, Line]
    grid: Sequence[Errors]
    finalists: Sequence[Errors]
    steps: Sequence[Step]
    preferred: Step
    gains: Sequence[Gain]
    published: Sequence[Published]
    extra_scores: Floats | None
    failed: int

    @property
    def submitted(self) -> Step:
        return self.steps[-1]

    @property
    def model(self) -> Model:
        return Model(self.submitted.network, self.submitted.recipe, self.images.train.classes)


def run_hw5(images: Images, settings: Settings, runner: Runner) -> Result:
    sweep: Sweep[Job] = Sweep(lambda job: job.trials(images), runner)
    members = digit_committee(images.shape, len(images.labelled), settings.committee_seconds)
    beyond = {"dense": Job(settings.dense, kept=True), "convolutional": Job(members[0], kept=True)}
    first = [*search.first_jobs(settings), *beyond.values()]
    sweep.run(first, "hw5 1/4: sweeps and a convolutional net")
    grid = search.measure(sweep, settings.grid, settings)
    finalists = search.finalists(sweep, grid, settings, "hw5 2/4: joint search")
    chosen = min(finalists, key=lambda one: one.badness)
    if chosen.diverged:
        raise NnetError("every sigmoid network diverged; are the pixels scaled to lie near 0 to 1?")

    jobs = {"sigmoid": Job(chosen.recipe, kept=True), **beyond}
    climb = dict(zip(jobs, sweep.run(jobs.values(), "hw5 3/4: the chosen network"), strict=True))
    steps = [
        step for name in climb if (step := step_of(name, climb[name].runs, images, runner.cores))
    ]
    preferred = min(steps, key=lambda step: step.holdout or ())
    if preferred.name != "convolutional":
        members = tuple(replace(preferred.recipe, seed=one.seed) for one in members)
    trials = [Trial(recipe, images.labelled, {}, keep_network=True) for recipe in members]
    runs = runner.run(trials, "hw5 4/4: the committee")
    submitted = step_of("committee", runs, images, runner.cores, held_out=False)
    if not submitted:
        raise NnetError(f"no member of the committee could be trained: {runs[0].failure}")
    steps.append(submitted)

    extra = images.extra
    failures = [one.failure for one in climb.values()] + [run.failure for run in runs]
    return Result(
        images,
        settings,
        search.lines(sweep, settings),
        grid,
        finalists,
        steps,
        preferred,
        gains_of(steps),
        beside_published(steps) if images.name == "MNIST" else [],
        extra_scores=submitted.network.probabilities(extra.inputs, runner.cores) if extra else None,
        failed=sum(map(bool, failures)),
    )
