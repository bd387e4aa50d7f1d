"""Turns vk.xml, SPIR-V's grammar and the profiles into the tables that played.cpp includes."""

import argparse
import json
from collections import defaultdict
from configparser import ConfigParser, SectionProxy
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterable, Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# The enumerations whose values the test driver checks.
ENUMERATIONS = ("VkStructureType", "VkFormat", "VkDynamicState", "VkQueryType", "VkIndexType",
                "VkDescriptorType", "VkBufferUsageFlagBits", "VkPipelineStageFlagBits",
                "VkDescriptorSetLayoutCreateFlagBits")


def is_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def version_name(number: str) -> str:
    return "VK_VERSION_" + number.replace(".", "_")


class Registry:
    def __init__(self, root: Element, grammar: Path) -> None:
        self.root = root
        versions = list(filter(is_vulkan, root.findall("feature")))
        self.versions = {version_name(item.attrib["number"]) for item in versions}
        self.extensions = {item.attrib["name"]: item for item in root.findall("extensions/")
                           if is_vulkan(item, "supported")}
        # A driver has a name if it has any of the name's origins, which come earlier in this.
        self.origins: dict[str, set[str]] = defaultdict(set)
        self.enumerants = {item.attrib["name"]: "VkFormat"
                           for item in root.findall("enums[@name='VkFormat']/enum")}
        self._types: set[str] = set()  # Those in vulkan_core.h.
        for item in versions:
            self._read_provider(version_name(item.attrib["number"]), item)
        for name, item in self.extensions.items():
            self._read_provider(name, item)

        self.features = list(self._members("VkPhysicalDeviceFeatures", "features", "VkBool32"))
        self.limits = list(self._members("VkPhysicalDeviceLimits", "properties.limits", "uint32_t"))
        for name, structure_type, _ in self.features:
            self.origins[name].add(structure_type)
        self.capabilities = self._read_spirv(grammar)

    def _read_provider(self, provider: str, element: Element) -> None:
        for block in filter(is_vulkan, element.findall("require")):
            for item in filter(is_vulkan, block):
                name = item.get("name", "")
                if item.tag == "type" and "platform" not in element.attrib:
                    self._types.add(name)
                if item.tag == "command":
                    self.origins[name].add(provider)
                if item.get("extends") in ENUMERATIONS and "protect" not in item.attrib:
                    self.origins[item.get("alias", name)].add(provider)
                    if "alias" not in item.attrib:
                        self.enumerants[name] = item.attrib["extends"]

    def _members(self, core: str, path: str, kind: str) -> Iterator[tuple[str, str, str]]:
        """Name, structure type and offset of each member of `kind` in one query's chain."""
        head = f"VkPhysicalDevice{path.split('.')[0].title()}2"
        structs = {item.attrib["name"]: item for item in self.root.findall("types/type[member]")}
        for struct, item in structs.items():
            if struct != core and not (head in item.get("structextends", "").split(",")
                                       and struct in self._types):
                continue
            outer, prefix = (head, path + ".") if struct == core else (struct, "")
            structure_type = structs[outer].findall("member")[0].attrib["values"]
            if structure_type not in self.enumerants:  # It is provisional.
                continue
            for member in filter(is_vulkan, item.findall("member")):
                name = member.findtext("name", "")
                is_scalar = "[" not in "".join(member.itertext()).split(name)[1][:1]
                if member.findtext("type") == kind and is_scalar:
                    yield name, structure_type, f"offsetof({outer}, {prefix}{name})"

    def _read_spirv(self, grammar: Path) -> dict[str, int]:
        """Adds the origins of SPIR-V's extensions and capabilities, and numbers the latter."""
        for item in self.root.findall("spirvextensions/") + self.root.findall("spirvcapabilities/"):
            self.origins[item.attrib["name"]] = {
                way.get("version") or way.get("extension") or way.get("feature")
                or way.attrib["member"] for way in item}
        kinds = {kind["kind"]: kind for kind in json.loads(grammar.read_text())["operand_kinds"]}
        return {name: value["value"] for value in kinds["Capability"]["enumerants"]
                for name in (value["enumerant"], *value.get("aliases", ())) if name in self.origins}


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    found = sorted(name for name in names if fnmatchcase(name, pattern))
    if not found:
        raise SystemExit(f"{pattern} is not in Vulkan's registry")
    return found


def braced(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def quoted(names: Iterable[str]) -> str:
    return braced(f'"{name}"' for name in names)


def sections_of(files: list[Path]) -> list[SectionProxy]:
    parser = ConfigParser()
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    parser.read(files)
    return [parser[name] for name in parser.sections()]


def extensions_of(section: SectionProxy) -> set[str]:
    return {"VK_" + word for word in section.get("extensions", "").split()}


def profile_row(registry: Registry, known: set[str], section: SectionProxy) -> str:
    entries = dict(section)
    hide = entries.pop("hide", "").split()
    lacks = [name for word in entries.pop("lacks", "").split() for name in matching(word, known)]
    extensions = extensions_of(section)
    entries.pop("extensions", None)
    version = "0"
    if api := entries.pop("apiVersion", None):
        version = "VK_API_VERSION_" + api.replace(".", "_")
        versions = {name for name in registry.versions if name <= version_name(api)}
        extensions |= {name for name, item in registry.extensions.items()
                       if item.get("promotedto") in versions or item.get("type") == "instance"}
        lacks += sorted({*registry.versions, *registry.extensions} - versions - extensions)
    limits = [f'{{"{name}", {value}u}}' for pattern, value in entries.items()
              for name in matching(pattern, {limit[0] for limit in registry.limits})]
    fields = [version, quoted(hide), quoted(lacks), quoted(sorted(extensions)), braced(limits)]
    return f'{{"{section.name}", {braced(fields)}}}'


def table(declaration: str, rows: Iterable[str]) -> str:
    return f"constexpr {declaration}[] = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def profile_function(registry: Registry, known: set[str], name: str, files: list[Path]) -> str:
    rows = ",\n".join(profile_row(registry, known, section) for section in sections_of(files))
    return f"Profiles {name}() {{\n  return {{{rows}}};\n}}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("output", "registry", "grammar", "items"):
        parser.add_argument(name, type=Path)
    parser.add_argument("profiles", type=Path, nargs="+")
    arguments = parser.parse_args()
    registry = Registry(ElementTree.parse(arguments.registry).getroot(), arguments.grammar)
    # The profiles name extensions that are newer than the registry, and that lavapipe may have.
    known = {*registry.origins, *registry.enumerants, *registry.extensions}.union(
        *map(extensions_of, sections_of(arguments.profiles)))
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text("\n".join([
        table("Member kFeatures", (f'{{"{n}", {t}, {at}}}' for n, t, at in registry.features)),
        table("Member kLimits", (f'{{"{n}", {t}, {at}}}' for n, t, at in registry.limits)),
        table("Origin kOrigins", (f'{{"{name}", "{origin}"}}'
                                  for name, origins in registry.origins.items()
                                  for origin in sorted(origins))),
        table("Alias kAliases", (quoted([item.attrib["name"], item.attrib["alias"]])
                                 for item in registry.root.findall("commands/command[@alias]"))),
        table("Enumerant kEnumerants", [
            *(f'{{"{name}", "{kind}", {name}}}' for name, kind in registry.enumerants.items()),
            *(f'{{"{name}", "Capability", {n}}}' for name, n in registry.capabilities.items())]),
        profile_function(registry, known, "items", [arguments.items]),
        profile_function(registry, known, "profiles", arguments.profiles),
    ]))


if __name__ == "__main__":
    main()
