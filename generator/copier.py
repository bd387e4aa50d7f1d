"""The code that copies commands and create infos, with all that they point to."""

import re
from xml.etree.ElementTree import Element

from generator.registry import Registry, declaration, members_of, name_of
from generator.schema import DROPPED, ROOTS, UNDERSTOOD

# Besides all that a render pass can hold: these begin one, or name pipeline stages.
ALSO_RECORDED = """BeginRenderPass BeginRenderPass2 BeginRendering SetEvent SetEvent2 ResetEvent
    ResetEvent2""".split()
# descriptor_commands.cpp records these in their older forms.
REWRITTEN = """BindDescriptorSets2 PushConstants2 PushDescriptorSet2 PushDescriptorSetWithTemplate
    PushDescriptorSetWithTemplate2 SetDescriptorBufferOffsets2EXT
    BindDescriptorBufferEmbeddedSamplers2EXT""".split()
# A queue's thread may hand these to the driver after the call has returned.
SUBMISSIONS = ["VkSubmitInfo", "VkSubmitInfo2", "VkBindSparseInfo"]
STAGE_MASKS = ("VkPipelineStageFlags", "VkPipelineStageFlags2", "VkPipelineStageFlagBits")


class Uncopyable(Exception):
    """What the member points to cannot be told from its declaration."""


class Copier:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.bodies: dict[str, list[str]] = {}  # The statements that deepen each struct.
        self.chained: set[str] = set()
        self.commands: dict[str, Element] = {}
        self.uncopyable_extensions: set[str] = set()  # With such a command, or struct in one.
        self.in_create_info = False
        for name, item in registry.commands.items():
            plain = re.sub("^vkCmd|KHR$", "", name)
            if (name.startswith("vkCmd") and plain not in REWRITTEN
                    and (item.get("renderpass") != "outside" or plain in ALSO_RECORDED)):
                self.add_command(name, item)
        self.in_create_info = True
        for root in ROOTS + SUBMISSIONS:
            if root != "VkDeviceCreateInfo":
                self.is_deep(root)
                self.chained.add(root)

    def give_up(self, name: str) -> None:
        if self.in_create_info:
            return
        if any("_VERSION_" in provider for provider in self.registry.providers[name]):
            raise SystemExit(f"{name} cannot be copied")
        self.uncopyable_extensions.update(self.registry.providers[name])

    def add_command(self, name: str, item: Element) -> None:
        try:
            if item.findtext("proto/type") != "void":
                raise Uncopyable
            self.bodies[f"cmd::{name[5:]}"] = self.statements(name, members_of(item)[1:])
            self.commands[name[5:]] = item
        except Uncopyable:
            self.give_up(name)

    def is_deep(self, name: str) -> bool:
        """Whether a struct needs more than a copy of its bytes. Makes the code for it."""
        definition = self.registry.types[name]
        if definition.get("category") in ("struct", "union") and name not in self.bodies:
            lines = self.statements(name, members_of(definition))
            if lines and definition.get("category") == "union":
                raise Uncopyable
            self.bodies[name] = lines
            for other in self.registry.extending[name]:
                try:
                    if other not in DROPPED and self.is_deep(other):
                        self.chained.add(other)
                except Uncopyable:
                    self.give_up(other)
        return bool(self.bodies.get(name))

    def statements(self, owner: str, members: list[Element]) -> list[str]:
        names = [name_of(item) for item in members]
        return [line for item in members for line in self.deepen(owner, item, names)]

    def deepen(self, owner: str, item: Element, siblings: list[str]) -> list[str]:
        name, kind, text = name_of(item), self.registry.type_of(item), declaration(item)
        field = f"it.{name}"
        bound = re.search(r"\[(\w+)\]", text)
        if name == "pNext":
            return [f"{field} = copier.copyChain({field});"]
        if kind in STAGE_MASKS and "*" not in text:
            return [f"{field} = copier.masks.{'stages' if 'Mask' in name else 'stage'}({field});"]
        if name == "srcAccessMask":
            return [f"{field} = copier.masks.access({field});"]
        if name == "dstAccessMask":
            return [f"{field} = copier.masks.dstAccess({field});"]
        if "selector" in item.attrib and self.in_create_info and "*" not in text:
            return self.deepen_selected(item)
        if "*" not in text and not (bound and owner.startswith("vkCmd")):
            if self.is_deep(kind) and bound:
                raise Uncopyable
            return [f"deepen(copier, {field});"] if self.is_deep(kind) else []
        if name == "pCheckpointMarker":  # Only its value matters.
            return []
        length = bound[1] if bound else item.get("altlen") or item.get("len")
        may_be_garbage = (self.in_create_info and "noautovalidity" in item.attrib
                          and owner not in UNDERSTOOD)
        if "const" not in text or text.count("*") > 1 or may_be_garbage or (
                kind == "void" and not length):
            raise Uncopyable
        if length == "null-terminated":
            return [f"{field} = copier.copyText({field});"]
        if name == "pSampleMask" and self.in_create_info:  # A dynamic count may be anything.
            length = "rasterizationSamples == VK_SAMPLE_COUNT_64_BIT ? 2 : 1"
        count = re.sub(r"(?<![\w>])[a-z]\w*",
                       lambda word: f"it.{word[0]}" if word[0] in siblings else word[0],
                       length or "1")
        if "stride" in item.attrib:
            return [f"{field} = copier.copyStrided({field}, {count}, it.{item.attrib['stride']});"]
        copy = "copyDeep(copier, " if self.is_deep(kind) else "copier.copy("
        return [f"{field} = {copy}{field}, {count});"]

    def deepen_selected(self, item: Element) -> list[str]:
        """Another member says which part of this union is in use."""
        return [f"if (it.{item.attrib['selector']} == {value}) "
                + line.replace("it.", f"it.{name_of(item)}.")
                for part in members_of(self.registry.types[self.registry.type_of(item)])
                for line in self.deepen("", part, [])
                for value in part.attrib["selection"].split(",")]

    def source(self) -> str:
        deep = {name: lines for name, lines in self.bodies.items() if lines}
        text = [f"[[maybe_unused]] static bool deepen(Copier&, {name}&);"
                for name in deep if not name.startswith("cmd::")]
        for name, lines in deep.items():
            text += [f"bool deepen(Copier& copier, {name}& it) {{",
                     "  if (!copier.ignored.clear(copier, it)) return false;",
                     *(f"  {line}" for line in lines), "  return true;\n}"]
        tags = self.registry.tags
        text += ["static Copy copyStruct(Copier& copier, const VkBaseInStructure* node) {",
                 "  switch (node->sType) {",
                 *(f"    case {tags[name]}: return copyAs<{name}>(copier, node);"
                   for name in sorted(self.chained)),
                 *(f"    case {tags[name]}: return nullptr;" for name in DROPPED if name in tags),
                 "    default: return std::nullopt;\n  }\n}\n"]
        return "\n".join(text)
