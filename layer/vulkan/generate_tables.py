"""Turns vk.xml into the layer's dispatch tables and the facts that registry.cpp includes."""

import argparse
import re
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

INSTANCE_HANDLES = ("VkInstance", "VkPhysicalDevice")
DEVICE_HANDLES = ("VkDevice", "VkQueue", "VkCommandBuffer")
# The loader hands these to a layer itself.
LINK_COMMANDS = ("vkGetInstanceProcAddr", "vkGetDeviceProcAddr")


def is_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


class Registry:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.extensions = [item for item in root.findall("extensions/extension")
                           if is_vulkan(item, "supported")]
        self.aliases = {item.attrib["name"]: item.attrib["alias"]
                        for path in ("types/type", "commands/command")
                        for item in root.findall(path) if "alias" in item.attrib}
        # Who provides each name in vulkan_core.h. Platform and beta headers are not included.
        self.providers: dict[str, list[str]] = defaultdict(list)
        for provider in root.findall("feature") + self.extensions:
            if not is_vulkan(provider) or {"platform", "provisional"} & set(provider.attrib):
                continue
            for block in filter(is_vulkan, provider.findall("require")):
                for item in block.findall("type") + block.findall("command"):
                    self.providers[item.attrib["name"]].append(provider.attrib["name"])

    def commands(self, handles: tuple[str, ...]) -> list[str]:
        first_parameter = {item.findtext("proto/name"): item.findtext("param/type")
                           for item in self.root.findall("commands/command")}
        return [name for name in self.providers if name not in LINK_COMMANDS
                and first_parameter.get(self.aliases.get(name, name)) in handles]

    def structs(self) -> list[tuple[str, str, Element]]:
        """Name, structure type and definition of each struct that can be in a chain."""
        result = []
        for item in self.root.findall("types/type[@category='struct']"):
            member = item.find("member[@values]")
            if member is not None and is_vulkan(item) and item.attrib["name"] in self.providers:
                result.append((item.attrib["name"], member.attrib["values"], item))
        return result


def dispatch_struct(name: str, commands: list[str]) -> str:
    members = "".join(f"  PFN_{command} {command[2:]};\n" for command in commands)
    return f"struct {name} {{\n{members}}};\n"


def dispatch_header(registry: Registry) -> str:
    return "\n".join([
        '#pragma once\n\n#include <vulkan/vulkan_core.h>\n\nnamespace underpass::layer {\n',
        dispatch_struct("InstanceDispatch", registry.commands(INSTANCE_HANDLES)),
        dispatch_struct("DeviceDispatch", registry.commands(DEVICE_HANDLES)),
        "}  // namespace underpass::layer\n",
    ])


def table(declaration: str, rows: list[str]) -> str:
    return f"constexpr {declaration}[] = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def command_rows(struct: str, commands: list[str]) -> list[str]:
    return [f'{{"{command}", offsetof({struct}, {command[2:]})}}' for command in commands]


def core_version(registry: Registry, name: str) -> str:
    for provider in registry.providers[name]:
        if match := re.search(r"_VERSION_(\d_\d)$", provider):
            return f"VK_API_VERSION_{match[1]}"
    return "UINT32_MAX"


def alias_rows(registry: Registry) -> list[str]:
    commands = registry.commands(DEVICE_HANDLES)
    return [f"{{offsetof(DeviceDispatch, {alias[2:]}), offsetof(DeviceDispatch, {name[2:]}), "
            f"{core_version(registry, name)}}}"
            for alias, name in registry.aliases.items() if alias in commands and name in commands]


def feature_rows(registry: Registry) -> list[str]:
    rows = []
    for name, structure_type, definition in registry.structs():
        providers = set(registry.providers[name])
        if "VkPhysicalDeviceFeatures2" in definition.get("structextends", "") \
                and len(providers) == 1:
            rows.append(f'{{{structure_type}, "{providers.pop()}"}}')
    return rows


def facts(registry: Registry) -> str:
    return "\n".join([
        table("Command kInstanceCommands",
              command_rows("InstanceDispatch", registry.commands(INSTANCE_HANDLES))),
        table("Command kDeviceCommands",
              command_rows("DeviceDispatch", registry.commands(DEVICE_HANDLES))),
        table("Alias kDeviceAliases", alias_rows(registry)),
        table("StructSize kStructSizes",
              [f"{{{kind}, sizeof({name})}}" for name, kind, _ in registry.structs()]),
        table("FeatureStruct kFeatureStructs", feature_rows(registry)),
        table("std::string_view kExtensions",
              sorted(f'"{item.attrib["name"]}"' for item in registry.extensions)),
    ])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    registry = Registry(ElementTree.parse(arguments.registry).getroot())
    arguments.folder.mkdir(parents=True, exist_ok=True)
    (arguments.folder / "dispatch.h").write_text(dispatch_header(registry))
    (arguments.folder / "registry_tables.inc").write_text(facts(registry))


if __name__ == "__main__":
    main()
