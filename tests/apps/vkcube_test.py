"""Checks that vkcube under the layer draws its native picture, less what clip planes remove."""

import argparse
import contextlib
import ctypes
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

LAYERS = ["VK_LAYER_UNDERPASS_lowering", "VK_LAYER_UNDERPASS_test_driver"]
SIZE = 400
SCREEN = 600  # vkcube does not put its window in the corner.
FRAMES = 20
# Newer Mesa drops frames that are still queued at exit, so the last one shown varies by itself.
ATTEMPTS = 8
DISTANCES = "clip_distance,cull_distance"
PLANE = {"VK_UNDERPASS_CLIP_PLANES": "1,0,0,0"}  # Keeps x >= 0 in clip space.
FILTER = "VK_UNDERPASS_CLIP_PLANES_FILTER"


@contextlib.contextmanager
def x_server(xvfb, folder):
    """Yields the name of a new display whose screen is a file in `folder`."""
    command = [xvfb, "-displayfd", "1", "-screen", "0", f"{SCREEN}x{SCREEN}x24",
               "-fbdir", folder, "-nocursor", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            if not number:
                sys.exit("Xvfb did not start")
            yield f":{number}"
        finally:
            server.terminate()


@contextlib.contextmanager
def backdrop(display):
    """Covers the screen with a window that X never paints, so a closed window's pixels stay."""
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xlib.XOpenDisplay(display.encode()))
    if not connection:
        sys.exit(f"cannot open display {display}")
    none = ctypes.c_ulong(0)
    root = ctypes.c_ulong(xlib.XDefaultRootWindow(connection))
    window = ctypes.c_ulong(
        xlib.XCreateSimpleWindow(connection, root, 0, 0, SCREEN, SCREEN, 0, none, none))
    xlib.XMapWindow(connection, window)
    xlib.XSetWindowBackgroundPixmap(connection, window, none)
    xlib.XSync(connection, False)
    try:
        yield
    finally:
        xlib.XCloseDisplay(connection)


def read_window(folder):
    """Returns the window's 24-bit pixels. The screen's come last in Xvfb's XWD file."""
    data = (Path(folder) / "Xvfb_screen0").read_bytes()[-4 * SCREEN * SCREEN:]
    screen = [pixel & 0xFFFFFF for (pixel,) in struct.iter_unpack("=I", data)]
    # The screen is black, and vkcube clears to grey.
    corner = next((index for index, pixel in enumerate(screen) if pixel), 0)
    return [screen[corner + y * SCREEN + x] for y in range(SIZE) for x in range(SIZE)]


def draw(options, environment):
    """Returns the last frame and the output. The cube turns by a fixed angle each frame."""
    with (tempfile.TemporaryDirectory() as folder,
          x_server(options.xvfb, folder) as display,
          backdrop(display)):
        environment = {**os.environ, **environment, "DISPLAY": display}
        environment.pop("WAYLAND_DISPLAY", None)
        process = subprocess.run(
            [options.vkcube, "--c", str(FRAMES), "--width", str(SIZE), "--height", str(SIZE)],
            env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            timeout=120)
        if process.returncode != 0 or "UNDERPASS_TEST_DRIVER: violation" in process.stdout:
            sys.exit(f"vkcube failed with status {process.returncode}:\n{process.stdout}")
        return read_window(folder), process.stdout


def draw_layered(options, hidden, settings):
    picture, output = draw(options, {
        "VK_INSTANCE_LAYERS": ":".join(LAYERS),
        "VK_LAYER_PATH": f"{options.layer_folder}:{options.test_driver_folder}",
        "UNDERPASS_TEST_HIDE": hidden,
        "VK_LOADER_DEBUG": "layer",
        **settings,
    })
    # The loader builds the chain from the driver upwards.
    chain = re.findall(r'Inserted device layer "?(VK_LAYER_UNDERPASS_\w+)', output)[::-1]
    if chain != LAYERS:
        sys.exit(f"the device's layers are {chain}, not {LAYERS}:\n{output}")
    return picture


def draw_native(options):
    picture, _ = draw(options, {"VK_INSTANCE_LAYERS": ""})
    if (colours := len(set(right_half(picture)))) < 100:
        sys.exit(f"the native picture's right half has only {colours} colours: no cube was drawn")
    if right_half(picture) == picture:
        sys.exit("the plane would remove nothing")
    return picture


def whole(picture):
    return picture


def right_half(picture):
    background = picture[0]
    return [pixel if index % SIZE >= SIZE // 2 else background
            for index, pixel in enumerate(picture)]


def count_differences(expected, actual, rounding_steps):
    """The background must be exact."""
    def is_close(a, b):
        channels = zip(a.to_bytes(3, "big"), b.to_bytes(3, "big"))
        return a != expected[0] and all(abs(x - y) <= rounding_steps for x, y in channels)

    return sum(a != b and not is_close(a, b) for a, b in zip(expected, actual))


def least_difference(options, natives, hidden, settings, kept):
    """Draws until both sides have stopped at the same frame. Adds to `natives`."""
    # The driver's own clipper makes new vertices, which moves interpolated colours.
    rounding_steps = 1 if kept is right_half and not hidden else 0
    layered = []
    for _ in range(ATTEMPTS):
        layered.append(draw_layered(options, hidden, settings))
        different = min(count_differences(expected, picture, rounding_steps)
                        for expected in map(kept, natives) for picture in layered)
        if different == 0:
            break
        if (native := draw_native(options)) not in natives:
            natives.append(native)
    return different


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("vkcube", "xvfb", "layer_folder", "test_driver_folder"):
        parser.add_argument(name)
    options = parser.parse_args()

    cases = {
        "no planes, distances hidden": (DISTANCES, {}, whole),
        "a plane, native distances": ("", PLANE, right_half),
        "a plane, distances hidden": (DISTANCES, PLANE, right_half),
        # A filter that does not parse also removes the planes, so one must be seen to select.
        "a filter that selects": (DISTANCES, {**PLANE, FILTER: "-geometry"}, right_half),
        "a filter that excludes": (DISTANCES, {**PLANE, FILTER: "-vertex"}, whole),
    }
    natives = [draw_native(options)]
    failed = False
    for name, case in cases.items():
        different = least_difference(options, natives, *case)
        print(f"{name}: {different} of {SIZE * SIZE} pixels differ")
        failed |= different > 0
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
