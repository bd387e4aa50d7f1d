"""The tables of common/dump/schema.h: every struct that a pipeline's creation can reach."""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from generator.registry import Registry, declaration, members_of, name_of, row, table

ROOTS = """VkDeviceCreateInfo VkGraphicsPipelineCreateInfo VkComputePipelineCreateInfo
    VkPipelineLayoutCreateInfo VkDescriptorSetLayoutCreateInfo VkSamplerCreateInfo
    VkSamplerYcbcrConversionCreateInfo VkRenderPassCreateInfo VkRenderPassCreateInfo2
    VkShaderCreateInfoEXT""".split()

# Code, names, outputs, callbacks, caches and what only means something in the first process.
DROPPED = """VkShaderModuleCreateInfo VkPipelineShaderStageModuleIdentifierCreateInfoEXT
    VkShaderModuleValidationCacheCreateInfoEXT VkValidationFeaturesEXT
    VkDebugUtilsObjectNameInfoEXT VkPipelineCreationFeedbackCreateInfo VkPipelineBinaryInfoKHR
    VkRenderPassCreationFeedbackCreateInfoEXT VkRenderPassSubpassFeedbackCreateInfoEXT
    VkDeviceGroupDeviceCreateInfo VkDeviceDeviceMemoryReportCreateInfoEXT
    VkOpaqueCaptureDescriptorDataCreateInfoEXT""".split()

# Replay fills these in by itself.
SKIPPED_MEMBERS = """sType pNext module basePipelineHandle basePipelineIndex queueCreateInfoCount
    pQueueCreateInfos enabledLayerCount ppEnabledLayerNames enabledExtensionCount
    ppEnabledExtensionNames codeSize pCode""".split()

# A pointer marked noautovalidity may be garbage. ignored_state.cpp knows when, for these structs.
# Any other that has one, as a newer registry may bring, is not followed.
UNDERSTOOD = """VkGraphicsPipelineCreateInfo VkPipelineShaderStageCreateInfo
    VkPipelineViewportStateCreateInfo VkPipelineMultisampleStateCreateInfo
    VkPipelineColorBlendStateCreateInfo VkPipelineViewportWScalingStateCreateInfoNV
    VkPipelineViewportExclusiveScissorStateCreateInfoNV
    VkPipelineViewportSwizzleStateCreateInfoNV
    VkPipelineViewportShadingRateImageStateCreateInfoNV
    VkPipelineCoverageModulationStateCreateInfoNV VkPipelineDiscardRectangleStateCreateInfoEXT
    VkPipelineRenderingCreateInfo VkAttachmentSampleCountInfoAMD VkCustomResolveCreateInfoEXT
    VkRenderingAttachmentLocationInfo VkRenderingAttachmentLocationInfoKHR
    VkDescriptorSetLayoutBinding""".split()

SCALARS = {"float": "Float", "int32_t": "Signed", "VkBool32": "Bool"} | dict.fromkeys(
    "uint8_t uint16_t uint32_t uint64_t size_t VkDeviceSize VkSampleMask".split(), "Unsigned")


class Unsupported(Exception):
    """The member cannot be copied from its declaration alone."""


@dataclass
class Member:
    name: str
    kind: str
    element: str  # The C type of one.
    shape: str = "Value"
    length: str = "0"
    may_be_null: bool = False
    may_lack_object: bool = False
    type: str = "0"


@dataclass
class Struct:
    index: int
    use: str = "Recorded"
    members: list[Member] = field(default_factory=list)


class Schema:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.types = registry.types
        self.structs: dict[str, Struct] = {}
        self.extensions: list[tuple[int, int]] = []
        for root in ROOTS:
            if root in self.types and self.add(root).use != "Recorded":
                raise SystemExit(f"{root} has a member that recipes cannot hold")

    def add(self, name: str) -> Struct:
        if name in self.structs:
            return self.structs[name]
        struct = self.structs[name] = Struct(len(self.structs))
        if name in DROPPED:
            struct.use = "Dropped"
            return struct
        members = [item for item in members_of(self.types[name])
                   if name_of(item) not in SKIPPED_MEMBERS]
        names = [name_of(item) for item in members]
        try:
            struct.members = [self.member(name, item, names) for item in members]
        except Unsupported:
            struct.use = "Unsupported"
            return struct
        for other in self.registry.extending[name]:
            self.extensions.append((struct.index, self.add(other).index))
        return struct

    def element(self, name: str, type_name: str) -> Member:
        definition = self.types.get(type_name, Element("type"))
        category = definition.get("category")
        if type_name in SCALARS:
            return Member(name, SCALARS[type_name], type_name)
        if category in ("enum", "bitmask"):
            return Member(name, "Unsigned", type_name)
        if type_name == "VkClearColorValue":
            return Member(name, "Unsigned", "uint32_t", "FixedArray", "4")
        if category == "handle" and "NON_DISPATCHABLE" in definition.findtext("type", ""):
            return Member(name, "Handle", type_name, type=definition.attrib["objtypeenum"])
        if category == "struct" and self.add(type_name).use == "Recorded":
            return Member(name, "Struct", type_name, type=str(self.structs[type_name].index))
        raise Unsupported

    def member(self, owner: str, item: Element, siblings: list[str]) -> Member:
        name, type_name = name_of(item), self.registry.type_of(item)
        text, length = declaration(item), item.get("len")
        optional = item.get("optional", "false").split(",")
        is_conditional = "noautovalidity" in item.attrib
        if ":" in text or text.count("*") + text.count("[") > 1:
            raise Unsupported
        if "*" not in text:
            member = self.element(name, type_name)
            member.may_lack_object = is_conditional or optional[0] == "true"
            if bound := re.search(r"\[(\w+)\]", text):
                member.shape, member.length = "FixedArray", bound[1]
            return member

        if "const" not in text or (is_conditional and owner not in UNDERSTOOD):
            raise Unsupported
        if type_name == "char" and length == "null-terminated":
            return Member(name, "Text", "char", "Pointer")
        member = (Member(name, "Bytes", "char") if type_name == "void" and length
                  else self.element(name, type_name))
        member.may_be_null = is_conditional or optional[0] == "true"
        member.may_lack_object = optional[1:] == ["true"]
        if length is None:
            member.shape = "Pointer"
        elif name == "pSampleMask":
            member.shape, member.length = "SampleMask", str(siblings.index("rasterizationSamples"))
        elif length in siblings:
            member.shape, member.length = "Array", str(siblings.index(length))
        else:
            raise Unsupported
        return member

    def tables(self) -> str:
        structs: list[str] = []
        members: list[str] = []
        for name, struct in self.structs.items():
            holds_features = (name == "VkPhysicalDeviceFeatures"
                              or name in self.registry.extending["VkPhysicalDeviceFeatures2"])
            structs.append(row(
                f'"{name}"', self.registry.tags.get(name, "kNoStructureType"),
                f"sizeof({name})", f"Use::{struct.use}", holds_features, len(members),
                len(struct.members)))
            members += [row(f'"{item.name}"', f"offsetof({name}, {item.name})",
                            f"Kind::{item.kind}", f"sizeof({item.element})", f"Shape::{item.shape}",
                            item.length, item.may_be_null, item.may_lack_object, item.type)
                        for item in struct.members]
        return "\n".join([table("Member kMembers", members), table("Struct kStructs", structs),
                          table("Extension kExtensions", [row(*pair) for pair in self.extensions])])
