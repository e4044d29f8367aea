import subprocess
import sys

import cv2
import numpy as np
import pytest


def view(dx, dy, seed=1):
    """120 x 160 of a smooth random texture, moved by whole pixels."""
    noise = np.random.default_rng(seed).normal(size=(200, 240))
    texture = sum(sigma * cv2.GaussianBlur(noise, (0, 0), sigma) for sigma in (1.5, 4))
    return (128 + 60 * texture).clip(0, 255).astype(np.uint8)[40 - dy : 160 - dy, 40 - dx : 200 - dx]


@pytest.fixture
def clip():
    return [view(3 * time, -2 * time) for time in range(4)] + [view(time, 0, seed=2) for time in range(2)]


@pytest.fixture
def program(tmp_path, clip):
    """Runs the program, which is the Rust library's own answer, on a.png, b.png and clip.y4m."""
    cv2.imwrite(str(tmp_path / "a.png"), clip[0])
    cv2.imwrite(str(tmp_path / "b.png"), clip[1])
    frames = b"".join(b"FRAME\n" + frame.tobytes() for frame in clip)
    (tmp_path / "clip.y4m").write_bytes(b"YUV4MPEG2 W160 H120 F30:1 Cmono\n" + frames)

    def run(line, out):
        command = [sys.executable, "-m", "mvflow", *line.split(), "--out", out, "--backend", "cpu"]
        subprocess.run(command, cwd=tmp_path, check=True)
        path = tmp_path / out
        if path.suffix == ".csv":
            return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")
        if path.suffix == ".y4m":
            body = path.read_bytes().partition(b"\n")[2]
            return np.frombuffer(body, np.uint8).reshape(-1, 6 + 120 * 160)[:, 6:].reshape(-1, 120, 160)
        return np.load(path) if path.suffix == ".npy" else path

    return run
