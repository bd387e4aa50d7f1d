import argparse
from pathlib import Path
from xml.etree import ElementTree

from generator import commands, tables
from generator.catalogue import Catalogue
from generator.copier import Copier
from generator.registry import Registry
from generator.schema import Schema


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator")
    parser.add_argument("registry", type=Path, help="vk.xml")
    parser.add_argument("catalogue", type=Path, help="the list of features and services")
    parser.add_argument("template", type=Path, help="the manifest, without its features")
    parser.add_argument("manifest", type=Path)
    parser.add_argument("folder", type=Path, help="for the generated code")
    arguments = parser.parse_args()

    registry = Registry(ElementTree.parse(arguments.registry).getroot())
    schema = Schema(registry)
    copier = Copier(registry)
    fields = tables.fields(registry)
    catalogue = Catalogue(arguments.catalogue, {field.name for field in fields},
                          sorted(copier.uncopyable_extensions))
    outputs = {
        "common/catalogue/descriptions.inc": catalogue.descriptions(),
        "common/dump/schema.inc": schema.tables(),
        "common/vk/dispatch.h": tables.dispatch_header(registry),
        "common/vk/registry.inc": tables.facts(registry, fields),
        "common/vk/structure_types.h": tables.structure_types(registry),
        "layer/entry/implementations.inc": catalogue.implementations(),
        "layer/vk/commands.h": commands.header(copier),
        "layer/vk/commands.inc": commands.source(copier),
        "layer/vk/copier.inc": copier.source(),
        "layer/vk/formats.inc": tables.formats(registry),
    }
    files = {arguments.folder / name: text for name, text in outputs.items()}
    files[arguments.manifest] = catalogue.manifest(arguments.template.read_text())
    for path, text in files.items():
        # A file that keeps its date causes no compilation.
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


main()
