"""Reads the descriptions of features and services. docs/adding-a-feature.md gives their form."""

import json
import re
from configparser import ConfigParser
from pathlib import Path
from typing import NamedTuple

from generator.registry import row, table

KINDS = ("feature", "extension", "service")
VERBS = ("provides", "brings", "lists", "follows", "limits", "needs", "uses", "hides", "keeps")
OPTIONS = {"label", "pass", "by_pipeline", "even_if_not_enabled", "faked_by_wrappers", "version",
           "commands"}
UNCOPYABLE = "extensions_with_uncopyable_commands"


class Clause(NamedTuple):
    verb: str
    subject: str
    text: str
    unless: str


class Parser(ConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


class Description:
    def __init__(self, folder: Path, uncopyable: list[str]) -> None:
        self.name = folder.name
        self.path = folder / "description.ini"
        self.has_code = (folder / f"{self.name}.cpp").exists()
        parser = Parser(allow_no_value=True, interpolation=None, delimiters=["="])
        parser.read_string(self.path.read_text(), str(self.path))
        self.kind, *sections = parser.sections()
        self.options = parser[self.kind]
        self.require(self.kind in KINDS, f"it must start with one of {KINDS}")
        self.require(set(self.options) <= OPTIONS, f"the options are {sorted(OPTIONS)}")
        self.clauses: list[Clause] = []
        for section in sections:
            verb, _, unless = section.partition(" unless ")
            self.require(verb in VERBS, f"[{section}] is not one of {VERBS}")
            for key, text in parser.items(section):
                self.clauses += [Clause(verb, subject, " ".join((text or "").split()), unless)
                                 for subject in (uncopyable if key == UNCOPYABLE else [key])]

    def require(self, condition: bool, problem: str) -> None:
        if not condition:
            raise SystemExit(f"{self.path}: {problem}")

    def check(self, fields: set[str], earlier: set[str]) -> None:
        for verb, subject, text, _ in self.clauses:
            if verb == "uses":
                self.require(subject in earlier, f"{subject} must come earlier in the catalogue")
            elif verb != "needs":
                self.require(subject in fields or subject.startswith("VK_"),
                             f"{subject} is no extension, feature or property")
            if verb == "limits":
                self.require(text.isdigit() or text in fields, f"{subject} has no valid value")
            self.require(bool(text) or verb not in ("needs", "hides"), f"{subject} lacks its words")

    def symbol(self) -> str:
        return "k" + self.name.title().replace("_", "")


def clause_row(clause: Clause) -> str:
    is_extension = clause.verb in ("provides", "lists") and clause.subject.startswith("VK_")
    # The headers part a number from the word before it.
    number = (re.sub(r"(?<=[a-z])(?=\d)", "_", clause.subject).upper() + "_SPEC_VERSION"
              if is_extension
              else clause.text if clause.text.isdigit() else 0)
    return row(f"Verb::{clause.verb.title()}", *map(json.dumps, clause[1:]), number)


class Catalogue:
    def __init__(self, listing: Path, fields: set[str], uncopyable: list[str]) -> None:
        self.all: list[Description] = []
        for line in listing.read_text().splitlines():
            if folder := line.partition("#")[0].strip():
                description = Description(listing.parent / folder, uncopyable)
                description.check(fields, {it.name for it in self.all})
                self.all.append(description)

    def descriptions(self) -> str:
        return "\n".join([
            *(table(f"Clause {it.symbol()}", map(clause_row, it.clauses))
              for it in self.all if it.clauses),
            table("Description kDescriptions", [
                row(json.dumps(it.name), f"Kind::{it.kind.title()}",
                    json.dumps(it.options.get("pass", "")),
                    it.options.getboolean("by_pipeline", False),
                    it.options.getboolean("even_if_not_enabled", False),
                    it.options.getboolean("faked_by_wrappers", False),
                    it.symbol() if it.clauses else "{}") for it in self.all])])

    def implementations(self) -> str:
        return "\n".join([
            *(f"extern const Implementation {it.symbol()};" for it in self.all if it.has_code),
            table("const Implementation* kImplementations",
                  [f"&{it.symbol()}" if it.has_code else "nullptr" for it in self.all])])

    def manifest(self, template: str) -> str:
        manifest = json.loads(template)
        layer = manifest["layer"]
        layer["device_extensions"] = [
            {"name": clause.subject, "spec_version": it.options["version"],
             "entrypoints": it.options["commands"].split()}
            for it in self.all if it.kind == "extension"
            for clause in it.clauses if clause.verb == "provides"]
        meanings = {"emulate": "Even where the driver has them.", "disable": "Never emulated."}
        for setting in layer["features"]["settings"]:
            if meaning := meanings.get(setting["key"]):
                setting["flags"][:0] = [
                    {"key": it.name, "label": it.options["label"], "description": meaning}
                    for it in self.all if it.kind == "feature"]
        return json.dumps(manifest, indent=2) + "\n"
