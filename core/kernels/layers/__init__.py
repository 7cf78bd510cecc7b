"""The kinds of layer. base.py says what each one's module holds."""

from .average import Average
from .base import Layer
from .convolution import Convolution
from .dense import Dense
from .dropout import Dropout
from .intake import Intake
from .normalisation import Normalisation
from .scale import Scale

__all__ = [
    "KINDS",
    "Average",
    "Convolution",
    "Dense",
    "Dropout",
    "Intake",
    "Layer",
    "Normalisation",
    "Scale",
]

KINDS: tuple[type[Layer], ...] = (
    *(Dense, Scale, Intake),
    *(Convolution, Normalisation, Average, Dropout),
)
"""Model files hold a layer as its class's name and its fields, so these keep their meanings."""
