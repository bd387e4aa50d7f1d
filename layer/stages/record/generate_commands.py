"""Turns vk.xml into a struct for each command that a render pass can hold, with the code that
copies and plays it."""

import argparse
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from layer.recipe.generate_schema import declaration
from layer.vulkan.generate_tables import Registry, is_vulkan, table

# Outside render passes these are followed too: they begin one, or name pipeline stages.
ALSO_HELD = """BeginRenderPass BeginRenderPass2 BeginRendering SetEvent SetEvent2 ResetEvent
    ResetEvent2""".split()
# older_forms.cpp turns these into others.
REWRITTEN = """BindDescriptorSets2 PushConstants2 PushDescriptorSet2 PushDescriptorSetWithTemplate
    PushDescriptorSetWithTemplate2""".split()
# What the last of these sets ends with its render pass.
NOT_STATE = re.compile(r"SetEvent|SetCheckpoint|SetPerformance|SetRendering")
# A state command replaces an earlier one that agrees with it in these.
SELECTOR = re.compile(r"first[A-Z].*|.*Count|pipelineBindPoint|layout|faceMask|stageFlags|set")
STAGE_MASKS = ("VkPipelineStageFlags", "VkPipelineStageFlags2", "VkPipelineStageFlagBits")


class Uncopyable(Exception):
    """What the member points to cannot be told from its declaration."""


def name_of(item: Element) -> str:
    return item.findtext("name", "")


def fields_of(owner: Element) -> list[Element]:
    return list(filter(is_vulkan, owner.findall("param") + owner.findall("member")))


class Generator:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.types = {item.attrib["name"]: item for item in registry.root.findall("types/type")
                      if item.get("category") in ("struct", "union") and is_vulkan(item)}
        self.tags = {name: tag for name, tag, _ in registry.structs()}
        self.copiers: dict[str, list[str]] = {}  # The statements that deepen each struct.
        self.chained: set[str] = set()
        self.commands: dict[str, Element] = {}
        self.unheld: set[str] = set()  # Extensions with something that cannot be copied.
        for item in filter(is_vulkan, registry.root.findall("commands/command")):
            name = item.findtext("proto/name", "")
            plain = re.sub("^vkCmd|KHR$", "", name)
            if (name.startswith("vkCmd") and name in registry.providers and plain not in REWRITTEN
                    and (item.get("renderpass") != "outside" or plain in ALSO_HELD)):
                self.add_command(name, item)

    def type_of(self, item: Element) -> str:
        name = item.findtext("type", "")
        return self.registry.aliases.get(name, name)

    def give_up(self, name: str) -> None:
        if any(provider.startswith("VK_VERSION") for provider in self.registry.providers[name]):
            raise SystemExit(f"{name} cannot be copied")
        self.unheld.update(self.registry.providers[name])

    def add_command(self, name: str, item: Element) -> None:
        try:
            if item.findtext("proto/type") != "void":
                raise Uncopyable
            self.copiers[f"cmd::{name[5:]}"] = self.statements(fields_of(item)[1:], True)
            self.commands[name[5:]] = item
        except Uncopyable:
            self.give_up(name)

    def is_deep(self, name: str) -> bool:
        """Whether a struct needs more than a copy of its bytes. Makes the code for it."""
        if name in self.types and name not in self.copiers:
            lines = self.statements(fields_of(self.types[name]), False)
            if lines and self.types[name].get("category") == "union":
                raise Uncopyable
            self.copiers[name] = ["dropIgnored(it);"] * (name == "VkWriteDescriptorSet") + lines
            self.add_extensions_of(name)
        return bool(self.copiers.get(name))

    def add_extensions_of(self, name: str) -> None:
        for other in self.tags:
            extended = self.types[other].get("structextends", "").split(",")
            if name not in (self.registry.aliases.get(item, item) for item in extended):
                continue
            try:
                self.is_deep(other)
                self.chained.add(other)
            except Uncopyable:
                self.give_up(other)

    def statements(self, fields: list[Element], are_parameters: bool) -> list[str]:
        names = [name_of(item) for item in fields]
        return [line for item in fields for line in self.deepen(item, names, are_parameters)]

    def deepen(self, item: Element, siblings: list[str], is_parameter: bool) -> list[str]:
        field, kind, text = f"it.{name_of(item)}", self.type_of(item), declaration(item)
        bound = re.search(r"\[(\w+)\]", text)
        if name_of(item) == "pNext":
            return [f"{field} = copyChain(arena, {field});"]
        if kind in STAGE_MASKS and "*" not in text:
            return [f"{field} = withoutEmulatedStages({field}, arena.emulatedStages());"]
        if "*" not in text and not (bound and is_parameter):
            if self.is_deep(kind) and bound:
                raise Uncopyable
            return [f"deepen(arena, {field});"] if self.is_deep(kind) else []
        if name_of(item) == "pCheckpointMarker":  # Only its value matters.
            return []
        length = bound[1] if bound else item.get("altlen") or item.get("len")
        if "const" not in text or text.count("*") > 1 or (kind == "void" and not length):
            raise Uncopyable
        if length == "null-terminated":
            return [f"{field} = arena.copyText({field});"]
        count = re.sub(r"(?<![\w>])[a-z]\w*",
                       lambda word: f"it.{word[0]}" if word[0] in siblings else word[0],
                       length or "1")
        if "stride" in item.attrib:
            return [f"{field} = arena.copyStrided({field}, {count}, it.{item.attrib['stride']});"]
        copy = "copyDeep(arena, " if self.is_deep(kind) else "arena.copy("
        return [f"{field} = {copy}{field}, {count});"]

    def header(self) -> str:
        lines = ['#pragma once\n\n#include "layer/stages/record/command.h"\n',
                 "namespace underpass::layer::stages {\n",
                 f"enum class CommandId : uint16_t {{ {', '.join(self.commands)} }};\n",
                 "namespace cmd {\n"]
        for name, item in self.commands.items():
            members = "".join(f"  {as_member(field)};\n" for field in fields_of(item)[1:])
            lines.append(f"struct {name} : Command {{\n"
                         f"  static constexpr auto kId = CommandId::{name};\n{members}}};")
        lines += [f"using {alias[5:]} = {name[5:]};"
                  for alias, name in self.registry.aliases.items()
                  if name.startswith("vkCmd") and name[5:] in self.commands]
        lines.append("\n}  // namespace cmd\n}  // namespace underpass::layer::stages\n")
        return "\n".join(lines)

    def source(self) -> str:
        deep = [name for name, lines in self.copiers.items() if lines or name.startswith("cmd::")]
        lines = [f"[[maybe_unused]] static void deepen(Arena&, {name}&);" for name in deep]
        lines += [f"void deepen([[maybe_unused]] Arena& arena, [[maybe_unused]] {name}& it) {{\n"
                  + "".join(f"  {line}\n" for line in self.copiers[name]) + "}" for name in deep]
        lines += ["void* copyChain(Arena& arena, const void* chain) {\n"
                  "  for (auto* node = static_cast<const VkBaseInStructure*>(chain); node;"
                  " node = node->pNext) {\n    switch (node->sType) {"]
        lines += [f"      case {self.tags[name]}: return copyDeep(arena, "
                  f"reinterpret_cast<const {name}*>(node), 1);" for name in sorted(self.chained)]
        lines += ["      default: break;\n    }\n  }\n  return nullptr;\n}"]
        rows = []
        for name, item in self.commands.items():
            lines.append(self.functions(name, fields_of(item)[1:]))
            rows.append(f"{{play{name}, {f'keyOf{name}' if is_state(name) else 'nullptr'}}}")
        lines.append(table("CommandKind kKinds", rows))
        lines += ["void holdAll(DeviceDispatch& table) {"]
        lines += [f"  table.Cmd{name} = hold<cmd::{name}>;" for name in self.commands]
        lines += ["}", table("std::string_view kUnheldExtensions",
                             [f'"{name}"' for name in sorted(self.unheld)])]
        return "\n".join(lines)

    @staticmethod
    def functions(name: str, fields: list[Element]) -> str:
        cast = f"  [[maybe_unused]] const auto& it = static_cast<const cmd::{name}&>(command);\n"
        arguments = "".join(f", it.{name_of(item)}" for item in fields)
        text = (f"static void play{name}(const DeviceDispatch& driver, VkCommandBuffer handle, "
                f"const Command& command) {{\n{cast}  driver.Cmd{name}(handle{arguments});\n}}\n")
        if not is_state(name):
            return text
        parts = [f"it.{name_of(item)}" + (" != nullptr" if "*" in declaration(item) else "")
                 for item in fields if SELECTOR.fullmatch(name_of(item)) or "*" in declaration(item)
                 or (name == "PushConstants" and name_of(item) in ("offset", "size"))]
        return (f"{text}static uint64_t keyOf{name}(const Command& command) {{\n{cast}"
                f"  return keyFrom({', '.join(['command.id', *parts])});\n}}\n")


def is_state(name: str) -> bool:
    return name.startswith(("Bind", "Set", "Push")) and not NOT_STATE.match(name)


def as_member(parameter: Element) -> str:
    return re.sub(r"(\w+)\[\w+\]", r"*\1", " ".join(declaration(parameter).split()))


def format_rows(registry: Registry) -> list[str]:
    """From the names, which give the order of the bits in packed formats too."""
    kinds = {"UINT": "kUnsigned", "SINT": "kSigned", "UNORM": "kUnorm", "SNORM": "kSnorm",
             "USCALED": "kUscaled", "SSCALED": "kSscaled", "SFLOAT": "kFloat", "UFLOAT": "kFloat",
             "SRGB": "kSrgb"}
    rows = []
    for item in registry.root.findall("formats/format"):
        name = item.attrib["name"]
        match = re.fullmatch(r"VK_FORMAT_((?:[RGBAXE]\d+)+)_([A-Z]+)(_PACK\d+)?", name)
        if not match or match[2] not in kinds or "R" not in match[1] or "chroma" in item.attrib:
            continue
        parts = re.findall(r"(\D)(\d+)", match[1])
        fields, bits = {}, 0
        for channel, width in reversed(parts) if match[3] else parts:
            fields[channel] = bits + (int(width) << 16)
            bits += int(width)
        kind = "kSharedExponent" if "E" in fields else kinds[match[2]]
        listed = ", ".join(str(fields.get(channel, 0)) for channel in "RGBA")
        rows.append(f"{{{name}, {bits // 8}, {kind}, {{{listed}}}}}")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    registry = Registry(ElementTree.parse(arguments.registry).getroot())
    generator = Generator(registry)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    (arguments.folder / "commands.h").write_text(generator.header())
    (arguments.folder / "commands.inc").write_text(generator.source())
    (arguments.folder / "formats.inc").write_text(table("Format kFormats", format_rows(registry)))


if __name__ == "__main__":
    main()
