"""Checks that each stage of the sweep example removes more of the knot, and shows its inside."""

import argparse
import itertools
import os
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

SIZE = 128
CHANNELS = 4


def paeth(left, above, corner):
    return min(left, above, corner, key=lambda value: abs(left + above - corner - value))


def read_png(path):
    """Returns the rows of an 8-bit RGBA file, each a list of pixels."""
    data = path.read_bytes()
    stride = CHANNELS * struct.unpack_from(">I", data, 16)[0]
    compressed, position = b"", 8
    while position < len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        if kind == b"IDAT":
            compressed += data[position + 8:position + 8 + length]
        position += length + 12

    rows, previous = [], [0] * (CHANNELS + stride)
    for method, residues in struct.iter_unpack(f"B{stride}s", zlib.decompress(compressed)):
        row = [0] * CHANNELS
        for residue, corner, above in zip(residues, previous, previous[CHANNELS:]):
            left = row[-CHANNELS]
            guesses = (0, left, above, (left + above) // 2, paeth(left, above, corner))
            row.append((residue + guesses[method]) % 256)
        rows.append(list(struct.iter_unpack(f"{CHANNELS}B", bytes(row[CHANNELS:]))))
        previous = row
    return rows


def draw_stages(options, hidden):
    """Returns each stage's pixels."""
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder) / "sweep.png"
        process = subprocess.run(
            [options.sweep, "--size", str(SIZE), "--output", picture],
            env={
                **os.environ,
                "VK_INSTANCE_LAYERS": "VK_LAYER_UNDERPASS_lowering:VK_LAYER_UNDERPASS_test_driver",
                "VK_LAYER_PATH": f"{options.layer_folder}:{options.test_driver_folder}",
                "UNDERPASS_TEST_HIDE": hidden,
                "VK_UNDERPASS_LOG": "info",
            },
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)
        if process.returncode != 0 or "UNDERPASS_TEST_DRIVER: violation" in process.stdout:
            sys.exit(f"sweep failed with status {process.returncode}:\n{process.stdout}")
        if ("clip_distance native" in process.stdout) == bool(hidden):
            sys.exit(f"the layer does not see the test driver's features:\n{process.stdout}")
        rows = read_png(picture)
    return [[pixel for row in rows for pixel in row[start:start + SIZE]]
            for start in range(0, len(rows[0]), SIZE)]


def is_inside(pixel):
    """The inside is red to yellow, and the outside blue."""
    red, _, blue, _ = pixel
    return red > 2 * blue


def is_rim(pixel):
    return min(pixel) > 235


def faults(stages):
    background = stages[0][0]
    covered = [sum(pixel != background for pixel in stage) for stage in stages]
    inside = [sum(map(is_inside, stage)) for stage in stages]
    rim = [sum(map(is_rim, stage)) for stage in stages]
    print(f"  pixels covered: {covered}, of the inside: {inside}, of the rim: {rim}")
    if len(stages) < 4 or any(after >= before for before, after in itertools.pairwise(covered)):
        yield "the covered area does not fall from stage to stage"
    if inside[0] or rim[0]:
        yield "the knot is cut before the plane reaches it"
    if not all(0 < outline < opening for outline, opening in zip(rim[1:], inside[1:])):
        yield "a cut does not show the inside within a thin rim"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sweep", "layer_folder", "test_driver_folder"):
        parser.add_argument(name)
    options = parser.parse_args()

    failed = False
    for hidden in ("", "clip_distance,cull_distance"):
        print(f"hidden: {hidden or 'nothing'}")
        for fault in faults(draw_stages(options, hidden)):
            print(f"  error: {fault}")
            failed = True
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
