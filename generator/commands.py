"""A struct for each command that a command buffer can record, with the code that plays it."""

import re
from xml.etree.ElementTree import Element

from generator.copier import Copier
from generator.registry import declaration, members_of, name_of, row, table

# What the last of these sets ends with its render pass.
NOT_STATE = re.compile(r"SetEvent|SetCheckpoint|SetPerformance|SetRendering")
# A state command replaces an earlier one that agrees with it in these.
SELECTOR = re.compile(r"first[A-Z].*|.*Count|pipelineBindPoint|faceMask|stageFlags|set")


def is_state(name: str) -> bool:
    return name.startswith(("Bind", "Set", "Push")) and not NOT_STATE.match(name)


def as_member(parameter: Element) -> str:
    return re.sub(r"(\w+)\[\w+\]", r"*\1", " ".join(declaration(parameter).split()))


def header(copier: Copier) -> str:
    names = list(copier.commands)
    lines = [f"enum class CommandId : uint16_t {{ {', '.join(names)}, SetPrivateState }};",
             "#define UNDERPASS_EACH_COMMAND(DO) " + " ".join(f"DO({name})" for name in names),
             "namespace cmd {"]
    for name, item in copier.commands.items():
        members = "".join(f"  {as_member(field)};\n" for field in members_of(item)[1:])
        if name == "BindPipeline":
            members += "  const Program* program;  // If the layer has one for the pipeline.\n"
        lines.append(f"struct {name} : Command {{\n"
                     f"  static constexpr auto kId = CommandId::{name};\n{members}}};")
        lines += [f"using {alias[5:]} = {name};"
                  for alias in copier.registry.names[f"vkCmd{name}"] if alias[5:] != name]
    lines.append("}  // namespace cmd")
    lines += [f"bool deepen(Copier&, cmd::{name}&);"
              for name in names if copier.bodies[f"cmd::{name}"]]
    return "\n".join(lines) + "\n"


def functions(name: str, fields: list[Element]) -> str:
    cast = f"  [[maybe_unused]] const auto& it = command.as<cmd::{name}>();\n"
    arguments = "".join(f", it.{name_of(item)}" for item in fields)
    text = (f"void play{name}(const DeviceDispatch& driver, VkCommandBuffer handle, "
            f"const Command& command) {{\n{cast}  driver.Cmd{name}(handle{arguments});\n}}\n")
    if not is_state(name):
        return text
    parts = [f"it.{name_of(item)}" + (" != nullptr" if "*" in declaration(item) else "")
             for item in fields if SELECTOR.fullmatch(name_of(item)) or "*" in declaration(item)
             or (name == "PushConstants" and name_of(item) in ("offset", "size"))]
    return (f"{text}uint64_t keyOf{name}(const Command& command) {{\n{cast}"
            f"  return keyFrom({', '.join(['command.id', *parts])});\n}}\n")


def source(copier: Copier) -> str:
    rows = [row(f"play{name}", f"keyOf{name}" if is_state(name) else "nullptr",
                name.startswith("Draw")) for name in copier.commands]
    return "\n".join([
        *(functions(name, members_of(item)[1:]) for name, item in copier.commands.items()),
        table("CommandKind kKinds", [*rows, row("playNothing", "nullptr", False)])])
