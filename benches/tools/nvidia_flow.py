"""Runs NVIDIA's fixed-function optical-flow engine through the driver's version 2.0 interface."""

import ctypes as c
import time

import cupy
import numpy as np

LEVELS = {"fast": 20, "medium": 10, "slow": 5}
CREATE, INIT, BUFFER, POINTER, STRIDE, EXECUTE, FREE, DESTROY = 0, 1, 2, 4, 5, 7, 8, 9
INPUT_GREY, OUTPUT_VECTORS = (1, 1), (2, 5)
DEVICE_POINTER = 2


def words(*values: int) -> c.Array:
    return (c.c_uint32 * 16)(*values)


def flow(a: np.ndarray, b: np.ndarray, level: str, runs: int = 1) -> tuple[np.ndarray, float]:
    """Vectors from a to b on a 4x4 grid, in pixels, and microseconds a pair with frames resident."""
    cupy.zeros(1)  # makes the primary context current
    table = (c.c_uint64 * 12)()
    assert c.CDLL("libnvidia-opticalflow.so.1").NvOFAPICreateInstanceCuda(0x20, table) == 0

    def call(slot: int, *args: object) -> None:
        status = c.CFUNCTYPE(c.c_int)(table[slot])(*args)
        assert status == 0, f"call {slot} gave {status}"

    engine = c.c_void_p()
    call(CREATE, c.c_void_p(cupy.cuda.driver.ctxGetCurrent()), c.byref(engine))
    h, w = a.shape
    call(INIT, engine, words(w, h, 4, 0, 1, LEVELS[level]))

    def buffer(width: int, height: int, kind: tuple[int, int]) -> tuple[c.c_void_p, int, int]:
        handle, strides = c.c_void_p(), words()
        call(BUFFER, engine, words(width, height, *kind), DEVICE_POINTER, c.byref(handle))
        call(STRIDE, handle, strides)
        return handle, c.CFUNCTYPE(c.c_uint64)(table[POINTER])(handle), strides[0]

    cuda = cupy.cuda.runtime
    grid = np.zeros((-(-h // 4), -(-w // 4), 2), "i2")
    inputs = [buffer(w, h, INPUT_GREY) for _ in range(2)]
    output = buffer(grid.shape[1], grid.shape[0], OUTPUT_VECTORS)
    for (_, pointer, pitch), frame in zip(inputs, (a, b), strict=True):
        cuda.memcpy2D(pointer, pitch, frame.ctypes.data, w, w, h, cuda.memcpyHostToDevice)
    no_temporal_hints = 1
    source = (c.c_uint64 * 8)(*(handle.value or 0 for handle, _, _ in inputs), 0, no_temporal_hints)
    target = (c.c_uint64 * 4)(output[0].value or 0)
    for count in (1, runs):
        start = time.perf_counter()
        for _ in range(count):
            call(EXECUTE, engine, source, target)
        row = grid.strides[0]
        cuda.memcpy2D(grid.ctypes.data, row, output[1], output[2], row, len(grid), cuda.memcpyDeviceToHost)
    micros = (time.perf_counter() - start) * 1e6 / runs
    for handle, _, _ in (*inputs, output):
        call(FREE, handle)
    call(DESTROY, engine)
    return grid / 32, micros
