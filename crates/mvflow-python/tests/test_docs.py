"""The examples of the docstrings and of the manual run, and the stubs are the module's."""

import doctest
import importlib
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mvflow

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("name", ["mvflow", "mvflow._context", "mvflow._tracker", "mvflow.cv2"])
def test_docstrings(name, clip):
    names = {"mvflow": mvflow, "np": np, "a": clip[0], "b": clip[1]}
    failed, attempted = doctest.testmod(importlib.import_module(name), extraglobs=names)
    assert attempted and not failed


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_manual(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    subprocess.run([sys.executable, "-c", "".join(examples)], cwd=ROOT / "tests", check=True)


def test_stubs(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "mvflow._native"], cwd=tmp_path, check=True)
