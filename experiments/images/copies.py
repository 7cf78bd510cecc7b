"""Finding copies and near-copies, which must stay on one side of every split.

A near-copy is not merely alike. Many handwritten ones are alike, so an image must match another
far better than it matches its ordinary neighbours.
"""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from threadpoolctl import threadpool_limits

from ...core.dataset import Dataset, Floats, Integers
from .likeness import SIDE, signatures, thumbnails, unexplained

SMALLEST_SIDE = 8
"""Smaller images have too few pixels to tell a near-copy from a coincidence."""
SURE, POSSIBLE = 0.001, 0.025
"""Shares of unexplained variance. Between them, the ordinary neighbours decide."""
SHARE_OF_ORDINARY = 0.08
USUAL_PIXELS = 28 * 28
ORDINARY_RANK = 40
PAIRS, FEWEST_CANDIDATES, MOST_CANDIDATES = 140_000, 2, 8
ROWS_AT_ONCE, REACH = 512, 3_000
"""Images are sorted along one direction, and compared with those within reach on each side."""
ROUNDS = 4
SMALL_CLASS = 8


@dataclass(frozen=True, eq=False)
class Copies:
    """For each image, the first that is identical to it, and the first of its group.

    Identical images always share a group. Near-copies do if they also share a class.
    """

    twins: Integers
    groups: Integers


def find_copies(parts: Sequence[Dataset], cores: int = 1) -> Copies:
    """The images are numbered through the parts in turn."""
    labels = np.concatenate([part.labels for part in parts])
    first: dict[bytes, int] = {}
    digests = (hashlib.sha256(row).digest() for row in chain(*(part.inputs for part in parts)))
    twins = np.array([first.setdefault(digest, row) for row, digest in enumerate(digests)])
    links = [np.column_stack([np.arange(len(labels)), twins])]

    shape = parts[0].image_shape
    assert shape is not None
    images = np.concatenate([thumbnails(part.inputs, shape) for part in parts])
    if min(images.shape[1:]) >= SMALLEST_SIDE:
        candidates = min(max(PAIRS // len(labels), FEWEST_CANDIDATES), MOST_CANDIDATES)

        def link_class(label: int) -> Integers:
            rows = np.unique(twins[labels == label])
            return np.column_stack([rows, rows[_near_copies(images[rows], candidates)]])

        # More threads within a product would add it up in another order.
        with threadpool_limits(1), ThreadPoolExecutor(cores) as pool:
            links += pool.map(link_class, np.unique(labels))
    return Copies(twins, _first_of_group(np.concatenate(links), len(labels)))


def _first_of_group(links: Integers, count: int) -> Integers:
    """For each item, the first of those that `links`, which is (pairs, 2), connects it with."""
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), (count, count))
    groups = connected_components(graph, directed=False)[1]
    return np.asarray(np.unique(groups, return_index=True)[1][groups])


def _near_copies(images: Floats, candidates: int) -> Integers:
    """For each image of one class, the first of its group.

    An image's best candidates may all be its closest copies, so groups that grew look again.
    """
    vectors, own = signatures(images), np.arange(len(images))
    firsts, asking = own, own
    for _ in range(ROUNDS):
        standing = np.unique(firsts)
        if len(standing) < 2 or not len(asking):
            break
        found = _links(images, *_neighbours(vectors, asking, standing, candidates))
        firsts = _first_of_group(np.vstack([np.column_stack([own, firsts]), found]), len(own))
        asking = np.unique(firsts[found[:, 0]])
    # Where most of a class is one picture, as from a fixed camera, that is what the class is like.
    sizes = np.bincount(firsts)[firsts]
    return np.where(sizes > max(len(own) / 2, SMALL_CLASS), own, firsts)


def _neighbours(
    vectors: Floats, asking: Integers, among: Integers, candidates: int
) -> tuple[Integers, Integers, Integers]:
    """The asking images in a new order, with each one's nearest, and three ordinary neighbours."""
    centred = vectors - vectors.mean(axis=0)
    position = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    among = among[np.argsort(position[among], kind="stable")]
    places = np.flatnonzero(np.isin(among, asking))
    depth = min(ORDINARY_RANK, max(len(among) // 5, MOST_CANDIDATES), len(among) - 1)
    ranked = []
    for some in np.split(places, np.flatnonzero(np.diff(places // ROWS_AT_ONCE)) + 1):
        start = max(0, some[0] - REACH)
        window = among[start : some[-1] + REACH]
        distances = -vectors[among[some]] @ vectors[window].T
        distances[np.arange(len(some)), some - start] = np.inf
        nearest = np.argpartition(distances, depth - 1, axis=1)[:, :depth]
        order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1, kind="stable")
        ranked.append(window[np.take_along_axis(nearest, order, axis=1)])
    neighbours = np.concatenate(ranked)
    ordinary = [(depth - 1) * fifths // 5 for fifths in (3, 4, 5)]
    return among[places], neighbours[:, :candidates], neighbours[:, ordinary]


def _links(images: Floats, rows: Integers, nearest: Integers, ordinary: Integers) -> Integers:
    """The (pairs, 2) that are near-copies."""
    pairs = np.column_stack([rows.repeat(nearest.shape[1]), nearest.ravel()])
    _, distinct = np.unique(pairs.min(axis=1) * len(images) + pairs.max(axis=1), return_index=True)
    shares = np.ones(len(pairs))
    shares[distinct] = unexplained(images, *pairs[distinct].T)
    shares *= max(1, USUAL_PIXELS / images[0].size)  # Fewer pixels agree more easily by chance.
    doubtful = np.flatnonzero((shares >= SURE) & (shares < POSSIBLE))
    if len(images) <= SMALL_CLASS // 2:  # No neighbour can be trusted to be ordinary.
        doubtful = doubtful[shares[doubtful] < POSSIBLE / 2]
    else:
        asked, which = np.unique(doubtful // nearest.shape[1], return_inverse=True)
        usual = unexplained(images, rows[asked].repeat(3), ordinary[asked].ravel()).reshape(-1, 3)
        # Shrunken images have lost the detail that tells look-alikes apart.
        allowed = SHARE_OF_ORDINARY / (2 if images[0].size >= SIDE**2 else 1)
        doubtful = doubtful[shares[doubtful] < allowed * np.median(usual, axis=1)[which]]
    return np.vstack([pairs[shares < SURE], pairs[doubtful]])
