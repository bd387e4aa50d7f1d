"""Reads what a test printed, and tells in what way one run did worse than another."""

import re
from collections import Counter
from dataclasses import dataclass

from piglit_runner.stacks import NOTE, validation_errors, violations

# vkd3d's and Wine's suites print nearly the same lines, and our example follows them.
_ASSERTION = re.compile(
    r"^(?P<place>[\w.]+:\d+(?::[^\n]*?)??): (?P<verdict>Test failed|Todo|Test marked flaky"
    r"|Tests? skipped): (?P<message>.*)", re.MULTILINE)
_SUMMARY = re.compile(r" (\d+) tests executed \(")
# DXVK declares capabilities that it does not use, and dropping those emulates nothing.
_REWRITE = re.compile(NOTE + r'rewrote (?!.*": drops an unused capability$)', re.MULTILINE)
# Addresses and handles change from run to run. Windows prints them without a prefix.
_ADDRESS = re.compile(r"\b(?:0x[0-9a-f]{9,12}|0000[0-9a-f]{12})\b")
_COLOUR = re.compile(r"0x([0-9a-f]{8})\b")
# How far two decoders of BC1 to BC5 may be apart.
ROUNDING_STEPS = 2


@dataclass(frozen=True)
class Outcome:
    ending: str  # finished, crashed or hung.
    executed: int  # Assertions; only a test that finishes counts them.
    failures: Counter[str]
    skips: Counter[str]
    complaints: frozenset[str]  # From the validation layer, the test driver and the layer.
    validated: bool
    rewritten: bool


def read(text: str, status: int | None, is_suite: bool = True) -> Outcome:
    """`status` is the exit status, or None if the test ran out of time."""
    text = _ADDRESS.sub("<address>", text.replace("\r", ""))
    failures, skips = Counter[str](), Counter[str]()
    for match in _ASSERTION.finditer(text):
        kind = skips if match["verdict"].endswith("skipped") else failures
        kind[f"{match['place']}: {match['message']}"] += 1
    summary = _SUMMARY.search(text)
    if status is None:
        ending = "hung"
    else:
        has_finished = bool(summary) and status >= 0 if is_suite else status == 0
        ending = "finished" if has_finished else "crashed"
    return Outcome(
        ending=ending,
        executed=int(summary[1]) if summary else 0,
        failures=failures,
        skips=skips,
        complaints=frozenset({
            *(f"validation error {name}" for name in validation_errors(text)),
            *(f"violation: {use}" for use in violations(text)),
            *re.findall("underpass: error: .*", text),
        }),
        validated="Validation Layer Active" in text,
        rewritten=bool(_REWRITE.search(text)),
    )


def _differ_in_rounding(one: str, other: str) -> bool:
    channels = [b"".join(map(bytes.fromhex, _COLOUR.findall(it))) for it in (one, other)]
    return _COLOUR.sub("", one) == _COLOUR.sub("", other) and all(
        abs(a - b) <= ROUNDING_STEPS for a, b in zip(*channels))


def _new_failures(native: Outcome, emulated: Outcome) -> list[str]:
    """An assertion that fails natively too may name a colour that is rounded the other way."""
    unmatched = list((native.failures - emulated.failures).elements())
    found = []
    for failure in (emulated.failures - native.failures).elements():
        if twin := next((it for it in unmatched if _differ_in_rounding(it, failure)), None):
            unmatched.remove(twin)
        elif failure not in found:
            found.append(failure)
    return found


def regressions(native: Outcome, emulated: Outcome) -> list[str]:
    found = []
    if emulated.ending not in ("finished", native.ending):
        found.append(f"{native.ending} natively, {emulated.ending} with the layer")
    elif emulated.executed < native.executed:
        found.append(f"{native.executed} assertions natively, {emulated.executed} with the layer")
    found += (f"fails at {failure}" for failure in _new_failures(native, emulated))
    found += (f"skips at {skip}" for skip in emulated.skips - native.skips)
    found += (f"new {complaint}" for complaint in sorted(emulated.complaints - native.complaints))
    return found
