"""The stacks of layers that a comparison runs on, and what those layers report."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from .zink import Layer, find, layer_environment

CHECKOUT = Path(__file__).resolve().parents[2]
PROFILES = sorted(path.stem for path in CHECKOUT.glob("tests/support/test_driver/profiles/*.ini"))
# The test driver's names for what the layer supplies by itself where a driver lacks it.
EMULATED_ITEMS = (
    "clip_distance", "cull_distance", "draw_parameters", "geometry", "tessellation",
    "transform_feedback", "geometry_streams", "primitives_generated", "layer_output", "fill_modes",
    "multi_draw_indirect", "draw_indirect_count", "vertex_stores", "stage_point_size",
    "pipeline_library", "robust_buffers", "robust_images", "null_descriptors", "robustness2",
    "texture_compression_bc")

NOTE = "underpass: info: "
VIOLATION = "UNDERPASS_TEST_DRIVER: violation: "


def violations(output: str) -> Counter[str]:
    """How often the test driver reported each `<command> uses <name>`."""
    return Counter(re.findall(VIOLATION + r"([^(\r\n]*[^(\s])", output))


def validation_errors(output: str) -> set[str]:
    names = re.findall(r"Validation Error: \[ (\S+) \]", output)
    # A rule that all draws share keeps its number, and the layer may draw with another command.
    return {re.sub(r"^VUID-vkCmdDraw\w*", "VUID-vkCmdDraw*", name) for name in names}


def validation_layer(mesa_prefix: Path) -> Layer:
    folder = mesa_prefix / "share/vulkan/explicit_layer.d"
    manifest = find(folder, "VkLayer_khronos_validation.json", "install the validation layer")
    return Layer("VK_LAYER_KHRONOS_validation", manifest)


@dataclass(frozen=True)
class Stacks:
    """Environments for a driver that plays `profile`, if there is one, and lacks `hidden` too."""

    build: Path
    hidden: Sequence[str] = ()
    profile: str | None = None
    validation: Sequence[Layer] = ()

    def reference(self) -> dict[str, str]:
        """No Underpass, and the features that it would emulate are native."""
        if not self.profile:
            return layer_environment(self.validation)
        return self._over_test_driver(self.validation, hidden=(), kept=EMULATED_ITEMS)

    def poor(self) -> dict[str, str]:
        """The poorer driver alone."""
        return self._over_test_driver([], self.hidden)

    def layered(self) -> dict[str, str]:
        """Underpass over the poorer driver."""
        manifest = find(self.build / "share/vulkan/explicit_layer.d", "*.json", "build the layer")
        layers = [Layer("VK_LAYER_UNDERPASS_lowering", manifest), *self.validation]
        return {**self._over_test_driver(layers, self.hidden), "VK_UNDERPASS_LOG": "info"}

    def _over_test_driver(
        self, layers: Sequence[Layer], hidden: Sequence[str], kept: Sequence[str] = ()
    ) -> dict[str, str]:
        manifest = find(self.build / "test_driver", "*.json", "build the tests")
        return {
            **layer_environment([*layers, Layer("VK_LAYER_UNDERPASS_test_driver", manifest)]),
            "UNDERPASS_TEST_PLAY": self.profile or "",
            "UNDERPASS_TEST_HIDE": ",".join(hidden),
            "UNDERPASS_TEST_KEEP": ",".join(kept),
        }
