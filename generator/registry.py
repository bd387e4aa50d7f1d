"""Reads vk.xml."""

import re
from collections import defaultdict
from collections.abc import Iterable
from xml.etree.ElementTree import Element

NO_VERSION = "UINT32_MAX"


def is_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def name_of(item: Element) -> str:
    return item.findtext("name", "")


def members_of(owner: Element) -> list[Element]:
    return list(filter(is_vulkan, owner.findall("param") + owner.findall("member")))


def declaration(member: Element) -> str:
    return (member.text or "") + "".join(
        ("" if part.tag == "comment" else part.text or "") + (part.tail or "") for part in member)


def row(*cells: object) -> str:
    return "{" + ", ".join(str(cell).lower() if isinstance(cell, bool) else str(cell)
                           for cell in cells) + "}"


def table(name: str, rows: Iterable[str]) -> str:
    return f"constexpr {name}[] = {{\n" + "".join(f"    {line},\n" for line in rows) + "};\n"


class Registry:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.extensions = [item for item in root.findall("extensions/extension")
                           if is_vulkan(item, "supported")]
        self.types = {item.get("name") or name_of(item): item
                      for item in root.findall("types/type") if is_vulkan(item)}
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
        self.names: dict[str, list[str]] = defaultdict(list)  # Each name with its aliases.
        for name in self.providers:
            self.names[self.original(name)].append(name)
        self.commands = {name: item for item in filter(is_vulkan, root.findall("commands/command"))
                         if (name := item.findtext("proto/name", "")) in self.providers}
        # The structure type of each struct that has one, and the structs that can extend each.
        self.tags = {name: tag.attrib["values"] for name, item in self.types.items()
                     if (tag := item.find("member[@values]")) is not None
                     and name in self.providers}
        self.extending: dict[str, list[str]] = defaultdict(list)
        for name in self.tags:
            for extended in self.types[name].get("structextends", "").split(","):
                self.extending[self.original(extended)].append(name)

    def original(self, name: str) -> str:
        return self.original(self.aliases[name]) if name in self.aliases else name

    def type_of(self, member: Element) -> str:
        return self.original(member.findtext("type", ""))

    def core_version(self, name: str) -> str:
        for provider in self.providers.get(name, []):
            if match := re.search(r"_VERSION_(\d_\d)$", provider):
                return f"VK_API_VERSION_{match[1]}"
        return NO_VERSION

    def extensions_with(self, name: str) -> list[str]:
        """Those that provide it under any of its names."""
        return sorted({provider for alias in self.names[name] for provider in self.providers[alias]
                       if "_VERSION_" not in provider})
