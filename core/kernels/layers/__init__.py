"""The kinds of layer. base.py says what each one's module holds."""

from .base import Layer
from .convolution import Convolution
from .dense import Dense
from .intake import Intake
from .scale import Scale

__all__ = ["KINDS", "Convolution", "Dense", "Intake", "Layer", "Scale"]

KINDS: tuple[type[Layer], ...] = (Dense, Scale, Intake, Convolution)
"""Model files hold a layer as its class's name and its fields, so these keep their meanings."""
