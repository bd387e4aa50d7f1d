"""Checks that vkcube draws the same picture natively and under the layer on a poorer driver."""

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
FRAMES = 20


@contextlib.contextmanager
def x_server(xvfb, folder):
    """Yields the name of a new display whose screen is a file in `folder`."""
    command = [xvfb, "-displayfd", "1", "-screen", "0", f"{SIZE}x{SIZE}x24", "-fbdir", folder,
               "-nocursor", "-nolisten", "tcp"]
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
        xlib.XCreateSimpleWindow(connection, root, 0, 0, SIZE, SIZE, 0, none, none))
    xlib.XMapWindow(connection, window)
    xlib.XSetWindowBackgroundPixmap(connection, window, none)
    xlib.XSync(connection, False)
    try:
        yield
    finally:
        xlib.XCloseDisplay(connection)


def read_screen(folder):
    """Returns the 24-bit pixels of Xvfb's XWD file, in which they come last."""
    data = (Path(folder) / "Xvfb_screen0").read_bytes()[-4 * SIZE * SIZE:]
    return [pixel & 0xFFFFFF for (pixel,) in struct.iter_unpack("=I", data)]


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
        return read_screen(folder), process.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("vkcube", "xvfb", "layer_folder", "test_driver_folder"):
        parser.add_argument(name)
    options = parser.parse_args()

    native, _ = draw(options, {"VK_INSTANCE_LAYERS": ""})
    colours = len(set(native))
    if colours < 100:
        sys.exit(f"the native picture has only {colours} colours: no cube was drawn")

    layered, output = draw(options, {
        "VK_INSTANCE_LAYERS": ":".join(LAYERS),
        "VK_LAYER_PATH": f"{options.layer_folder}:{options.test_driver_folder}",
        "UNDERPASS_TEST_HIDE": "clip_distance,cull_distance",
        "VK_LOADER_DEBUG": "layer",
    })
    # The loader builds the chain from the driver upwards.
    chain = re.findall(r'Inserted device layer "?(VK_LAYER_UNDERPASS_\w+)', output)[::-1]
    if chain != LAYERS:
        sys.exit(f"the device's layers are {chain}, not {LAYERS}:\n{output}")

    different = sum(a != b for a, b in zip(native, layered))
    print(f"{different} of {len(native)} pixels differ; the picture has {colours} colours")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
