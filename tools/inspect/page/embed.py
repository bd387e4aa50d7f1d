"""Joins the report's HTML, CSS and scripts into C++ text. Usage: embed.py OUT HTML CSS JS..."""

import base64
import hashlib
import sys
from pathlib import Path


def policy_source(text: str) -> str:
    """Returns what lets this inline text, and no other, through a Content-Security-Policy."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def main() -> None:
    page, style, *scripts = (Path(name).read_text(encoding="utf-8") for name in sys.argv[2:])
    script = "\n".join(scripts)
    for name, text in [("STYLE", style), ("SCRIPT", script)]:
        page = page.replace(f"@{name}_HASH@", policy_source(text)).replace(f"@{name}@", text)
    before, after = page.split("@DATA@")
    output = Path(sys.argv[1])
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(f'constexpr std::string_view kPageBeforeData = R"page({before})page";\n'
                      f'constexpr std::string_view kPageAfterData = R"page({after})page";\n',
                      encoding="utf-8")


if __name__ == "__main__":
    main()
