"""What a frame of DXVK's pays for the layer, in processor time."""

import re
from pathlib import Path
from typing import Mapping

from piglit_runner.zink import SetupError

from .dxvk import Dxvk

ROUNDS = 5
# DXVK chooses descriptor buffers by the driver's name: for lavapipe, and not for a Mali's drivers.
AS_ON_MALI = {"DXVK_CONFIG": "dxvk.enableDescriptorBuffer = False"}

Environment = Mapping[str, str]


def print_frame_times(
    name: str, dxvk: Dxvk, reference: Environment, layered: Environment, logs: Path
) -> None:
    with dxvk.servers() as servers:

        def measure(environment: Environment) -> dict[str, float]:
            text, _ = dxvk.frame_command().run(logs, {**environment, **servers, **AS_ON_MALI})
            if not (times := re.search(r"^recording (\d+) drawing (\d+)", text, re.MULTILINE)):
                raise SetupError(f"DXVK draws no frame on {name}: see {logs}")
            return {"recording": int(times[1]) / 1e6, "drawing": int(times[2]) / 1e6}

        rounds = [(measure(reference), measure(layered)) for _ in range(ROUNDS)]
    for part in rounds[0][0]:
        without, under = (min(it[side][part] for it in rounds) for side in (0, 1))
        print(f"{part + ' 1,000 draws with DXVK 3, on ' + name:62} baseline {without:8.3f} ms,"
              f" layer {under:8.3f} ms: {under / without:.3f}x", flush=True)
