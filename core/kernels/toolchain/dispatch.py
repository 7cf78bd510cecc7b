"""`forward(slot, step)` and its like, each calling its namesake in the layer's module."""

import sys
from collections.abc import Callable

from ..job import Slot
from ..layers import KINDS
from ..layers.base import Layer
from ..linalg.simd import WITH_IMAGES, inlined
from ..step import Step
from .structures import view_as

Pass = Callable[[Slot, Step], None]


def _dispatch(name: str) -> Pass:
    call: Pass = inlined(lambda slot, step: None)
    for kind in reversed(KINDS):
        if hasattr(sys.modules[kind.__module__], name) and (WITH_IMAGES or not kind.for_images):
            call = _branch(name, kind, call)
    return call


def _branch(name: str, kind: type[Layer], otherwise: Pass) -> Pass:
    module, number = sys.modules[kind.__module__], KINDS.index(kind)
    function, view = getattr(module, name), view_as(module.State)

    @inlined
    def branch(slot: Slot, step: Step) -> None:
        if slot.kind == number:
            function(view(slot.state), step)
        else:
            otherwise(slot, step)

    return branch


prepare, forward, backward, update = map(_dispatch, ("prepare", "forward", "backward", "update"))
