"""Shaders, dumps and a way to run the command. CMakeLists.txt names the programs."""

import functools
import hashlib
import json
import os
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRATCH = tempfile.TemporaryDirectory()
HOSTILE = "</script><img src=x onerror=\"document.title='owned'\"><!--'\x1b[2J\x9b\u202e../\u00e9"
OP_NAME, OP_SOURCE, OP_STORE = 5, 3, 62


@functools.cache
def compile_glsl(source, stage="frag", options=()):
    output = Path(SCRATCH.name) / "compiled.spv"
    subprocess.run([os.environ["GLSLANG"], "-V", "--stdin", "-S", stage, "-o", output, *options],
                   input=f"#version 460\n{source}".encode(), capture_output=True, check=True)
    return output.read_bytes()


def fragment(body, options=()):
    return compile_glsl("layout(location = 0) out vec4 colour; layout(location = 1) in vec4 tint;\n"
                        f"void main() {{\n{body}\n}}", options=options)


def with_operand(module, opcode, index, value):
    """Changes an operand of the first instruction of a kind."""
    words = list(struct.unpack(f"<{len(module) // 4}I", module))
    at = 5
    while words[at] & 0xFFFF != opcode:
        at += words[at] >> 16
    words[at + 1 + index] = value
    return struct.pack(f"<{len(words)}I", *words)


def beyond_spirv_cross():
    """A module that can be disassembled, but has no GLSL."""
    return with_operand(fragment("colour = tint;"), OP_STORE, 1, 1)


@functools.cache
def cutaway_dump():
    folder = Path(SCRATCH.name) / "dump"
    subprocess.run([os.environ["CUTAWAY"], "--size", "64", "--output", folder.with_suffix(".png")],
                   env={**os.environ, "VK_UNDERPASS_DUMP_DIR": str(folder)},
                   capture_output=True, check=True, timeout=120)
    return folder


class CommandTest(unittest.TestCase):
    """Each test has a folder to work in, with a copy of a real dump."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.dump = Path(shutil.copytree(cutaway_dump(), self.folder / "dump"))
        self.pipeline = json.loads(min(self.dump.glob("pipelines/*.json")).read_text())
        self.vertex, self.fragment = self.pipeline["stages"]

    def underpass(self, *arguments, status=0, **environment):
        process = subprocess.run([os.environ["UNDERPASS"], *arguments], cwd=self.folder,
                                 env={**os.environ, **environment}, capture_output=True, timeout=60)
        self.assertEqual(process.returncode, status, process.stderr)
        output = process.stdout.decode(), process.stderr.decode()
        self.assertNotRegex("".join(output), "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
        return output

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def add_shader(self, module, suffix="frag", kind="shaders"):
        """Returns its path in the dump. Readers do not check how a hash was made."""
        name = f"{kind}/{hashlib.sha256(module).hexdigest()[:16]}.{suffix}.spv"
        self.write(f"dump/{name}", module)
        return name

    def add_pipeline(self, number, **fields):
        record = {**self.pipeline, "id": f"{number:016x}", **fields}
        self.write(f"dump/pipelines/{record['id']}.json", json.dumps(record))
        return record["id"]
