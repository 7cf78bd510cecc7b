"""How alike two images are, whatever their brightness, sharpness, small shifts or mirroring."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from ...core.dataset import Floats, Integers
from ...core.images import Shape, resized

SIDE = 32
FREQUENCIES = 8
TAPER, SMOOTHING = 0.35, 0.7
PAIRS_AT_ONCE = 64
TINY = 1e-12


def thumbnails(inputs: Floats, shape: Shape) -> Floats:
    """(images, height, width), in grey and of at most SIDE x SIDE pixels."""
    images = inputs.reshape(-1, *shape)
    grey = images if shape[2] == 1 else images.mean(axis=3, keepdims=True)
    ratio = SIDE / math.sqrt(shape[0] * shape[1])
    if ratio >= 1:
        return grey[..., 0]
    small = resized(grey, (math.ceil(shape[0] * ratio), math.ceil(shape[1] * ratio)))[..., 0]
    # The finest texture changes beyond recognition under a shift by part of a pixel.
    return np.asarray(ndimage.gaussian_filter(small, (0, SMOOTHING, SMOOTHING)))


def signatures(images: Floats) -> Floats:
    """Unit vectors of the strengths of the slowest waves, which shifting leaves as they are.

    Mirroring swaps the waves that lean left with those that lean right, so each pair is sorted.
    """
    count, height, width = images.shape
    rows, columns = (np.arange(min(FREQUENCIES, side // 2 + 1)) for side in (height, width))
    # Lighting is left out, and so is the frame, which a shift changes.
    detail = images - ndimage.uniform_filter(images, (1, 5, 5))
    detail *= np.outer(_taper(height), _taper(width))
    spectra = fft.rfft2(detail)[:, :, columns]
    left, right = np.sqrt(np.abs(spectra[:, rows])), np.sqrt(np.abs(spectra[:, -rows]))
    strengths = np.stack([np.minimum(left, right), np.maximum(left, right)], axis=1)
    strengths[:, :, 0, 0] = 0
    vectors = strengths.reshape(count, -1) + np.float32(TINY)
    # Blur weakens each wave by its frequency squared, so that trend is divided out.
    squares = np.tile((rows[:, None] ** 2 + columns**2).ravel(), 2)
    trend = (squares - squares[squares > 0].mean()).astype(np.float32) * (squares > 0)
    slopes = np.log(vectors + vectors.mean(axis=1, keepdims=True) / 100) @ trend / (trend @ trend)
    vectors *= np.exp((slopes.mean() - slopes)[:, None] * trend)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _taper(side: int) -> Floats:
    inwards = np.minimum(np.arange(side), np.arange(side)[::-1]) / (TAPER * side)
    return np.asarray(np.sin(np.pi / 2 * inwards.clip(max=1)) ** 2, np.float32)


def unexplained(images: Floats, first: Integers, second: Integers) -> Floats:
    """For each pair, the share of one image's variance that the other cannot account for."""
    shares, roughness = np.empty(len(first)), _roughness(images)
    centred = images - images.mean(axis=(1, 2), keepdims=True)
    for start in range(0, len(first), PAIRS_AT_ONCE):
        some = slice(start, start + PAIRS_AT_ONCE)
        ones, others = centred[first[some]], centred[second[some]]
        # Blurring can be imitated and sharpening cannot, so the sharper one does the explaining.
        swapped = roughness[first[some]] < roughness[second[some]]
        ones[swapped], others[swapped] = others[swapped], ones[swapped]
        shares[some] = _residual(*_aligned(ones, others), others)
    return shares


def _roughness(images: Floats) -> Floats:
    steps = np.diff(images, axis=2)
    bends = np.diff(steps, axis=2)
    return np.asarray(
        np.einsum("nyx,nyx->n", bends, bends) / (np.einsum("nyx,nyx->n", steps, steps) + TINY)
    )


def _aligned(ones: Floats, others: Floats) -> tuple[Floats, Floats]:
    """Each of `ones`, mirrored and shifted to suit its partner, and 1 where the two overlap.

    A shift is at most an eighth of the side.
    """
    count, height, width = ones.shape
    down, across = (np.arange(-most, most + 1) for most in (height // 8, width // 8))
    both = np.stack([ones, ones[:, :, ::-1]], axis=1)
    window = np.outer(_taper(height), _taper(width))
    products = fft.rfft2(others * window)[:, None] * fft.rfft2(both * window).conj()
    # Weighting the fine detail up keeps the lighting from deciding.
    products /= np.sqrt(np.abs(products)) + np.float32(TINY)
    matches = fft.irfft2(products, (height, width))[:, :, down[:, None], across]
    side, y, x = np.unravel_index(matches.reshape(count, -1).argmax(axis=1), matches.shape[1:])
    rows, columns = np.arange(height) - down[y, None], np.arange(width) - across[x, None]
    pair = np.arange(count)[:, None, None]
    moved = both[pair, side[:, None, None], rows[:, :, None] % height, columns[:, None, :] % width]
    return moved, (_inside(rows)[:, :, None] & _inside(columns)[:, None, :]).astype(np.float32)


def _inside(sources: Integers) -> NDArray[np.bool_]:
    """Where neither image is near its frame, from which a shift brings in other pixels."""
    side = sources.shape[1]
    margin, own = 1 + side // 24, np.arange(side)
    first, last = np.minimum(sources, own), np.maximum(sources, own)
    return np.asarray((first >= margin) & (last < side - margin))


def _residual(ones: Floats, overlap: Floats, others: Floats) -> Floats:
    """1 - R² of a regression on the image, its square, and the neighbours of each pixel.

    These stand for brightness and contrast, a tone curve, part of a pixel's shift, and blur.
    """
    middle = ones[:, 1:-1, 1:-1]
    neighbours = ones[:, :-2, 1:-1], ones[:, 2:, 1:-1], ones[:, 1:-1, :-2], ones[:, 1:-1, 2:]
    corners = ones[:, :-2, :-2] + ones[:, :-2, 2:] + ones[:, 2:, :-2] + ones[:, 2:, 2:]
    terms = np.stack(
        [np.ones_like(middle), middle, middle**2, *neighbours, corners, others[:, 1:-1, 1:-1]],
        axis=1,
    )
    terms = (terms * overlap[:, None, 1:-1, 1:-1]).reshape(*terms.shape[:2], -1)
    sums = (terms @ terms.transpose(0, 2, 1)).astype(float)
    gram, moments, squares = sums[:, :-1, :-1], sums[:, :-1, -1:], sums[:, -1, -1]
    gram = gram * (1 + 1e-6 * np.eye(gram.shape[1])) + TINY * np.eye(gram.shape[1])
    explained = (np.linalg.solve(gram, moments) * moments).sum(axis=(1, 2))
    variance = squares - moments[:, 0, 0] ** 2 / gram[:, 0, 0]
    flat = variance <= 1e-5 * squares + TINY
    return np.where(flat, 1, (squares - explained) / np.where(flat, 1, variance))
