"""vkd3d's own tests of Direct3D 12."""

import re

from .client import Client, Command

PROGRAMS = ("d3d12", "d3d12_invalid_usage", "vkd3d_api")


class Vkd3d(Client):
    name = part = "vkd3d"

    def tests(self) -> list[str]:
        sources = self._clients_folder / "vkd3d-source/tests"
        return [
            f"{program}.{test}"
            for program in PROGRAMS
            for test in re.findall(r"run_test\((\w+)\)", (sources / f"{program}.c").read_text())
        ]

    def command(self, test: str) -> Command:
        program, function = test.split(".")
        return Command(
            # A crash would lose what is buffered.
            ["stdbuf", "--output=L", self._folder / program],
            # No failure is excused as a known bug of Mesa's.
            {"VKD3D_TEST_FILTER": function, "VKD3D_TEST_BUG": "0"},
        )
