"""What comes with one frame of a tracker."""

from dataclasses import dataclass, field
from typing import Any

from ._arrays import Floats, Frame


@dataclass(slots=True)
class Steering:
    """The native module reads these by their names."""

    mask: Frame | None = None
    clears_mask: bool = False
    removed: list[int] = field(default_factory=list)
    added: list[Floats] = field(default_factory=list)
    predictions: list[tuple[int, Any]] | None = None
    homography: Any = None
    right: Frame | None = None
    right_predictions: list[tuple[int, Any]] | None = None
    right_homography: Any = None
