"""Turns SPIRV-Headers' JSON grammar into the tables that grammar.cpp includes."""

import argparse
import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CATEGORIES = {
    "LiteralString": "String",
    "LiteralContextDependentNumber": "Number",
    "LiteralSpecConstantOpInteger": "SpecOpcode",
    "PairLiteralIntegerIdRef": "SwitchCase",
    "PairIdRefLiteralInteger": "IdAndLiteral",
    "PairIdRefIdRef": "IdPair",
}
QUANTIFIERS = {None: "One", "?": "Optional", "*": "Many"}
CLASSES = {
    "Arithmetic": "Computation",
    "Bit": "Computation",
    "Composite": "Computation",
    "Conversion": "Computation",
    "Relational_and_Logical": "Computation",
    "Constant-Creation": "Constant",
    "Atomic": "Atomic",
    "Barrier": "Barrier",
    "Control-Flow": "ControlFlow",
    "Derivative": "Derivative",
    "Image": "Image",
}
PLAIN_CATEGORIES = ("Id", "Literal", "Number", "ValueEnum", "BitEnum")
MAX_PLAIN_WORDS = 32
RESULT_KINDS = ("IdResultType", "IdResult")
ANNOTATION_PREFIXES = ("OpMemberName", "OpDecorate", "OpMemberDecorate", "OpExecutionMode")


def number(value: int | str) -> int:
    return int(value, 0) if isinstance(value, str) else value


def boolean(value: bool) -> str:
    return "true" if value else "false"


def first_of_each(enumerants: list[Json]) -> list[Json]:
    """Sorts by number. A few enumerants have an alias as a further entry, which is dropped."""
    unique: dict[int, Json] = {}
    for item in enumerants:
        unique.setdefault(number(item["value"]), item)
    return [unique[value] for value in sorted(unique)]


def category(kind: Json) -> str:
    if kind["kind"] in CATEGORIES:
        return CATEGORIES[kind["kind"]]
    if kind["category"] == "Composite":
        return "Raw"
    return str(kind["category"])


def has_parameters(kind: Json) -> bool:
    return any("parameters" in item for item in kind.get("enumerants", []))


class Tables:
    def __init__(self, grammar: Json) -> None:
        self.kinds: list[Json] = grammar["operand_kinds"]
        self.kind_index = {kind["kind"]: i for i, kind in enumerate(self.kinds)}
        self.operand_rows: list[str] = []
        self.enumerant_rows: list[str] = []

    def operands(self, operands: list[Json]) -> str:
        first = len(self.operand_rows)
        for operand in operands:
            quantifier = QUANTIFIERS[operand.get("quantifier")]
            self.operand_rows.append(
                f"{{{self.kind_index[operand['kind']]}, Quantifier::{quantifier}}}")
        return f"{{{first}, {len(operands)}}}"

    def kind_row(self, kind: Json) -> str:
        enumerants = first_of_each(kind.get("enumerants", []))
        first = len(self.enumerant_rows)
        for item in enumerants:
            parameters = self.operands(item.get("parameters", []))
            self.enumerant_rows.append(
                f'{{"{item["enumerant"]}", {number(item["value"])}u, {parameters}}}')
        return (f'{{"{kind["kind"]}", Category::{category(kind)}, {boolean(has_parameters(kind))}, '
                f'{{{first}, {len(enumerants)}}}}}')

    def plain_words(self, operands: list[Json]) -> list[bool]:
        """For each leading word whose position alone tells its meaning: is it an id?"""
        words: list[bool] = []
        for operand in operands:
            kind = self.kinds[self.kind_index[operand["kind"]]]
            if category(kind) not in PLAIN_CATEGORIES or has_parameters(kind):
                break
            repeats = operand.get("quantifier") == "*" or category(kind) == "Number"
            words += [category(kind) == "Id"] * (MAX_PLAIN_WORDS if repeats else 1)
        return words[:MAX_PLAIN_WORDS]

    def op_row(self, op: Json) -> str:
        name: str = op["opname"]
        kinds = [operand["kind"] for operand in op.get("operands", [])]
        operands = [item for item in op.get("operands", []) if item["kind"] not in RESULT_KINDS]
        op_class = "Type" if name.startswith("OpType") else CLASSES.get(op["class"], "Other")
        flags = [
            "IdResultType" in kinds,
            "IdResult" in kinds,
            name == "OpName" or name.startswith(ANNOTATION_PREFIXES),
        ]
        plain = self.plain_words(operands)
        id_mask = sum(is_id << position for position, is_id in enumerate(plain))
        required = sum("quantifier" not in item for item in operands)
        return (f'{{"{name}", {self.operands(operands)}, OpClass::{op_class}, '
                f'{", ".join(map(boolean, flags))}, {required}, {len(plain)}, {id_mask}u}}')


def table(declaration: str, rows: list[str]) -> str:
    return f"constexpr {declaration}[] = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def generate(grammar: Json) -> str:
    tables = Tables(grammar)
    kind_rows = [tables.kind_row(kind) for kind in tables.kinds]
    ops = sorted(grammar["instructions"], key=lambda op: int(op["opcode"]))
    op_rows = [tables.op_row(op) for op in ops]
    slots = ["0"] * (ops[-1]["opcode"] + 1)
    for position, op in enumerate(ops):
        slots[op["opcode"]] = str(position + 1)
    return "\n".join([
        table("OperandSpec kOperands", tables.operand_rows),
        table("Enumerant kEnumerants", tables.enumerant_rows),
        table("OperandKind kKinds", kind_rows),
        table("OpInfo kOpRows", op_rows),
        table("uint16_t kOpSlotRows", slots),
    ])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grammar", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text(generate(json.loads(arguments.grammar.read_bytes())))


if __name__ == "__main__":
    main()
