"""The dispatch tables, and the facts about structs, features and formats."""

import re
from typing import NamedTuple

from generator.registry import NO_VERSION, Registry, declaration, members_of, name_of, row, table

INSTANCE_HANDLES = ("VkInstance", "VkPhysicalDevice")
DEVICE_HANDLES = ("VkDevice", "VkQueue", "VkCommandBuffer")
# The loader hands these to a layer itself.
LINK_COMMANDS = ("vkGetInstanceProcAddr", "vkGetDeviceProcAddr")
FEATURES = "VkPhysicalDeviceFeatures2"
PROPERTIES = "VkPhysicalDeviceProperties2"


class Field(NamedTuple):
    """In the order in which they are tried: a feature's own struct comes before a version's."""
    name: str
    siblings: int
    extension: str
    struct: str
    path: str
    is_feature: bool
    version: str


def commands(registry: Registry, handles: tuple[str, ...]) -> list[str]:
    return [name for name, item in registry.commands.items()
            if item.findtext("param/type") in handles and name not in LINK_COMMANDS]


def dispatch_header(registry: Registry) -> str:
    def members(name: str) -> str:
        return " ".join(f"PFN_{alias} {alias[2:]};" for alias in registry.names[name])

    on_devices = commands(registry, DEVICE_HANDLES)
    return "\n".join([
        "#pragma once\n\n#include <vulkan/vulkan_core.h>\n\nnamespace underpass {\n",
        "struct InstanceDispatch {",
        *(f"  {members(name)}" for name in commands(registry, INSTANCE_HANDLES)),
        "};\n\n// All the names of a command share one entry.\nstruct DeviceDispatch {",
        *(f"  union {{ {members(name)} }};" for name in on_devices),
        "};\n\n#define UNDERPASS_EACH_DEVICE_COMMAND(DO) "
        + " ".join(f"DO({name[2:]})" for name in on_devices),
        "#define UNDERPASS_EACH_VK_CMD(DO) "
        + " ".join(f"DO({name[2:]})" for name in on_devices if name.startswith("vkCmd")),
        "\n}  // namespace underpass\n"])


def structure_types(registry: Registry) -> str:
    return "".join(f"template <> inline constexpr VkStructureType kStructureType<{name}> = {tag};\n"
                   for name, tag in registry.tags.items())


def fields(registry: Registry) -> list[Field]:
    """The features, and the properties that are one word of 32 bits."""
    structs = [(FEATURES, "VkPhysicalDeviceFeatures", "features.", True),
               (PROPERTIES, "VkPhysicalDeviceLimits", "properties.limits.", False)]
    structs += [(name, name, "", head == FEATURES)
                for head in (FEATURES, PROPERTIES) for name in registry.extending[head]]
    found = []
    for struct, inner, prefix, is_feature in structs:
        members = members_of(registry.types[inner])
        found += [Field(name_of(item), len(members), extension, struct, prefix + name_of(item),
                        is_feature, registry.core_version(inner))
                  for item in members for extension in registry.extensions_with(inner) or [""]
                  if registry.type_of(item) in ("VkBool32", "uint32_t", "VkShaderStageFlags")
                  and not re.search(r"[*[]", declaration(item))]
    # A vendor's struct may use the name of a core feature for something else.
    in_core = {field.name for field in found if field.is_feature and field.version != NO_VERSION}
    return sorted(field._replace(name=f"{field.struct}::{field.name}")
                  if field.version == NO_VERSION and field.name in in_core else field
                  for field in found)


def command_rows(registry: Registry, struct: str, handles: tuple[str, ...]) -> list[str]:
    return [row(f'"{alias}"', f"offsetof({struct}, {alias[2:]})", registry.core_version(alias))
            for alias in sorted(alias for name in commands(registry, handles)
                                for alias in registry.names[name])]


def facts(registry: Registry, all_fields: list[Field]) -> str:
    return "\n".join([
        table("CommandName kInstanceCommands",
              command_rows(registry, "InstanceDispatch", INSTANCE_HANDLES)),
        table("CommandName kDeviceCommands",
              command_rows(registry, "DeviceDispatch", DEVICE_HANDLES)),
        table("StructSize kStructSizes",
              [row(tag, f"sizeof({name})") for name, tag in registry.tags.items()]),
        table("Field kFields",
              [row(f'"{field.name}"', registry.tags[field.struct],
                   f"offsetof({field.struct}, {field.path})", field.is_feature, field.version,
                   f'"{field.extension}"') for field in all_fields]),
        table("std::string_view kExtensions",
              sorted(f'"{item.attrib["name"]}"' for item in registry.extensions)),
    ])


def formats(registry: Registry) -> str:
    """From the names, which give the order of the bits in packed formats too."""
    kinds = {"UINT": "Unsigned", "SINT": "Signed", "UNORM": "Unorm", "SNORM": "Snorm",
             "USCALED": "Uscaled", "SSCALED": "Sscaled", "SFLOAT": "Float", "UFLOAT": "Float",
             "SRGB": "Srgb"}
    rows = []
    for item in registry.root.findall("formats/format"):
        name = item.attrib["name"]
        match = re.fullmatch(r"VK_FORMAT_((?:[RGBAXE]\d+)+)_([A-Z]+)(_PACK\d+)?", name)
        if not match or match[2] not in kinds or "R" not in match[1] or "chroma" in item.attrib:
            continue
        parts = re.findall(r"(\D)(\d+)", match[1])
        places, bits = {}, 0
        for channel, width in reversed(parts) if match[3] else parts:
            places[channel] = row(bits, width)
            bits += int(width)
        kind = "SharedExponent" if "E" in places else kinds[match[2]]
        fields = row(row(*(places.get(it, "{}") for it in "RGBA")))
        rows.append(row(name, bits // 8, f"NumberKind::{kind}", fields))
    with_alpha = [item.attrib["name"] for item in registry.root.findall("formats/format")
                  if item.find("component[@name='A']") is not None]
    return "\n".join([table("Format kFormats", rows), table("VkFormat kWithAlpha", with_alpha)])
