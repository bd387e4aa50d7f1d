"""Makes the packages from the existing build, unpacks each elsewhere and uses it as a user does."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.apps.vkcube_test import SIZE, backdrop, read_window, right_half, x_server


def run(*command, **keywords):
    process = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                             **keywords)
    expect(process.returncode == 0, f"{command} ended with {process.returncode}:\n{process.stdout}")
    return process.stdout


def expect(condition, complaint):
    if not condition:
        sys.exit(complaint)


def only(paths):
    paths = list(paths)
    expect(len(paths) == 1, f"expected one file, not {paths}")
    return paths[0]


def draw(options, *launcher):
    """Returns vkcube's last frame and the output."""
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith(("VK_", "WAYLAND_")) or name == "VK_DRIVER_FILES"}
    with (tempfile.TemporaryDirectory() as folder,
          x_server(options.xvfb, folder) as display,
          backdrop(display)):
        output = run(*launcher, options.vkcube, "--c", "20", "--width", str(SIZE), "--height",
                     str(SIZE), env={**environment, "DISPLAY": display, "VK_LOADER_DEBUG": "layer"},
                     cwd=folder)
        return read_window(folder), output


def check_clipping(options, prefix):
    picture, output = draw(options, only(prefix.rglob("bin/underpass")), "run", "--emulate",
                           "clip_distance", "--clip-planes", "1,0,0,0", "--")
    expect(re.search(f"Insert.* layer.*{re.escape(str(prefix))}.*libVkLayer_underpass", output),
           f"the package's library was not loaded:\n{output}")
    expect(len(set(picture)) > 100, "no cube was drawn")
    expect(picture == right_half(picture), "the cube's left half is still there")


def check_exports(options, prefix):
    library = only(prefix.rglob("libVkLayer_underpass.so"))
    names = run(options.nm, "--dynamic", "--defined-only", "--format=posix", library)
    for_android = {name.format(owner) for owner in ("Instance", "Device") for name in (
        "vkGet{}ProcAddr", "vkEnumerate{}LayerProperties", "vkEnumerate{}ExtensionProperties")}
    expect({line.split()[0] for line in names.splitlines()}
           == {"vkNegotiateLoaderLayerInterfaceVersion", *for_android},
           f"the library exports:\n{names}")


def check_consumer(options, prefix):
    with tempfile.TemporaryDirectory() as folder:
        source = shutil.copytree(Path(__file__).parent / "consumer", Path(folder) / "source")
        build = Path(folder) / "build"
        run(options.cmake, "-S", source, "-B", build, "-G", options.generator,
            f"-DCMAKE_C_COMPILER={options.compiler}", f"-DCMAKE_PREFIX_PATH={prefix}",
            f"-DVulkanHeaders_DIR={options.vulkan_headers}")
        # A copy that is installed on this system must not stand in for the package's.
        commands = run(options.cmake, "--build", build, "--verbose")
        expect(str(prefix / "include") in commands, f"another header was used:\n{commands}")
        expect(run(build / "consumer") == "VK_UNDERPASS_clip_planes\n", "the header is wrong")


def unpack_archive(packages, folder):
    shutil.unpack_archive(only(packages.glob("*.tar.gz")), folder)
    return only(folder.iterdir())


def unpack_deb(packages, folder):
    package = only(packages.glob("*.deb"))
    depends = run("dpkg-deb", "--field", package, "Depends")
    expect("libspirv-cross-c-shared" in depends, f"the package depends only on: {depends}")
    run("dpkg-deb", "--extract", package, folder)
    return folder / "usr"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("build", "cmake", "cpack", "generator", "compiler", "nm", "vulkan-headers",
                 "vkcube", "xvfb"):
        parser.add_argument(f"--{name}", required=True)
    options = parser.parse_args()

    native, _ = draw(options)
    expect(native != right_half(native), "the plane would remove nothing")
    unpackers = [unpack_archive]
    if Path("/etc/debian_version").exists():
        unpackers.append(unpack_deb)
    with tempfile.TemporaryDirectory() as temporary:
        packages = Path(temporary).resolve()
        run(options.cpack, "-B", packages, cwd=options.build)
        for unpack in unpackers:
            prefix = unpack(packages, packages / unpack.__name__)
            for check in (check_clipping, check_exports, check_consumer):
                print(unpack.__name__, check.__name__, flush=True)
                check(options, prefix)


if __name__ == "__main__":
    main()
