"""Ground-truth frame pairs and the measures that the project is scored by.

A pair is a folder with a.png and b.png (8-bit grey), flow.png (a to b, in the
KITTI encoding) and points.csv (corners of a.png that have ground truth).
"""

import os
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

DATA = Path(os.environ.get("MVFLOW_DATA", "data"))
PAIRS = DATA / "pairs"


@dataclass
class Pair:
    folder: Path
    a: np.ndarray
    b: np.ndarray
    flow: np.ndarray
    valid: np.ndarray
    points: np.ndarray


def read_image(path: Path) -> np.ndarray:
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise SystemExit(f"cannot read {path}; MVFLOW_DATA must name the data folder")
    return image


def load_pairs(root: Path = PAIRS) -> list[Pair]:
    pairs = []
    for folder in sorted(p for p in root.iterdir() if p.is_dir()):
        a, b, bgr = (read_image(folder / f"{name}.png") for name in ("a", "b", "flow"))
        flow = (bgr[..., [2, 1]].astype("f4") - 32768) / 64
        points = np.loadtxt(folder / "points.csv", "f4", delimiter=",", skiprows=1)
        pairs.append(Pair(folder, a, b, flow, bgr[..., 0] > 0, points))
    return pairs


def per_pixel(grid: np.ndarray, cell: int, shape: tuple[int, ...]) -> np.ndarray:
    """Gives each pixel the vector of its cell; a short grid repeats its last row and column."""
    rows = np.minimum(np.arange(shape[0]) // cell, grid.shape[0] - 1)
    columns = np.minimum(np.arange(shape[1]) // cell, grid.shape[1] - 1)
    return grid[rows][:, columns].astype("f4")


def field_scores(pair: Pair, field: np.ndarray) -> dict[str, float]:
    """Mean endpoint error, shares of pixels over 1 and 3 px off, and PSNR of a predicted from b."""
    error = np.linalg.norm(field - pair.flow, axis=2)[pair.valid]
    x, y = np.meshgrid(*(np.arange(n, dtype="f4") for n in pair.a.shape[::-1]))
    guess = cv2.remap(pair.b, x + field[..., 0], y + field[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    bad = {f"bad{limit}": 100 * float(np.mean(~(error <= limit))) for limit in (1, 3)}
    return {"epe": float(error.mean()), **bad, "psnr": cv2.PSNR(pair.a, guess)}


def track_scores(pair: Pair, moved: np.ndarray, tracked: np.ndarray) -> dict[str, float]:
    """Shares of all points called tracked and within 1 px (good), or over 3 px off (wrong)."""
    x, y = pair.points.astype(int).T
    error = np.linalg.norm(moved - pair.points - pair.flow[y, x], axis=1)
    return {
        "good": 100 * float(np.mean(tracked & (error <= 1))),
        "wrong": 100 * float(np.mean(tracked & ~(error <= 3))),
    }
