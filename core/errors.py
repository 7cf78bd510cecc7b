"""The errors that users are meant to see, and the channel for notices."""

import logging

notices = logging.getLogger("nnet")
"""Warnings logged here reach stderr as one line each."""


class NnetError(ValueError):
    """A bad file, setting or environment. The message is one line that names the cause."""


class DivergenceError(NnetError):
    """Training drove the loss or the weights past what a float can hold."""
