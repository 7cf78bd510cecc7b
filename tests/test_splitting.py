"""The splitter: shares, folds and samples, by stratum, group and time."""

import numpy as np
import pytest

from nnet.core.errors import NnetError
from nnet.core.splitting import hold_out, make_folds, other_rows, sample


def patients(seed, count=60):
    """Strata and groups, of uneven sizes and with gaps in their numbers."""
    random = np.random.default_rng(seed)
    groups = random.permutation(np.repeat(np.arange(count), random.integers(1, 12, count)))
    return (groups % 6 == 0).astype(int), groups * 7 - 20


def test_each_stratum_gives_its_share_and_the_seed_decides_which_rows():
    strata = np.repeat([0, 1, 2], [10, 30, 60])
    kept, held = hold_out(strata, 0.2, 0)
    assert np.bincount(strata[held]).tolist() == [2, 6, 12]
    assert kept.tolist() == other_rows(held, 100).tolist()
    assert held.tolist() == hold_out(strata, 0.2, 0)[1].tolist()
    assert held.tolist() != hold_out(strata, 0.2, 1)[1].tolist()


@pytest.mark.parametrize("seed", range(10))
def test_groups_stay_whole_and_the_rare_stratum_reaches_every_part(seed):
    strata, groups = patients(seed)
    kept, held = hold_out(strata, 0.2, seed, groups)
    assert not set(groups[kept]) & set(groups[held])
    assert len(held) == pytest.approx(0.2 * len(groups), abs=6)
    folds = make_folds(strata, 5, seed, groups)
    assert sorted(np.concatenate(folds)) == list(range(len(groups)))
    assert sum(len(set(groups[fold])) for fold in folds) == 60
    assert np.ptp([len(fold) for fold in folds]) < 15
    assert all(strata[part].any() for part in (kept, held, *folds))


def test_two_groups_are_enough_however_uneven():
    groups = np.repeat([0, 1], [55, 45])
    assert hold_out(groups, 0.1, 0, groups)[1].tolist() == list(range(55, 100))
    assert sorted(map(len, make_folds(groups, 5, 0, groups))) == [45, 55]


def test_the_latest_rows_are_held_out_and_a_moment_is_never_cut():
    times = np.random.default_rng(0).permutation(np.repeat(np.arange(20.0), 7))
    strata = np.zeros(140, int)
    assert set(times[hold_out(strata, 0.21, 0, times=times)[1]]) == {16, 17, 18, 19}
    folds = make_folds(strata, 4, 0, times=times)
    assert [set(times[fold]) for fold in folds] == [set(range(n, n + 5)) for n in (0, 5, 10, 15)]


def test_with_times_and_groups_the_latest_groups_are_held_out():
    groups = np.repeat([3, 1, 4, 0, 2], 4)
    times = np.arange(20.0) + np.tile([0, 0, 0, 3], 5)
    assert hold_out(groups * 0, 0.2, 0, groups, times)[1].tolist() == [16, 17, 18, 19]


def test_a_share_that_leaves_one_side_empty_is_refused():
    with pytest.raises(NnetError, match="none to hold out"):
        hold_out(np.arange(4) % 2, 0.05, 0)


def test_folds_and_samples_keep_the_proportions():
    strata = np.repeat([0, 1], [20, 80])
    assert [np.bincount(strata[fold]).tolist() for fold in make_folds(strata, 5, 0)] == [
        [4, 16]
    ] * 5
    assert np.bincount(strata[sample(strata, 25, 0)]).tolist() == [5, 20]
    assert len(sample(strata, 500, 0)) == 100
