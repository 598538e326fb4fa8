"""A card's coefficients: through `simtlm calibrate`, and into its platform file."""
import csv
import os
import re
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from tables import Row

ROOT = Path(__file__).resolve().parents[2]
SIMTLM = os.environ.get("SIMTLM", str(ROOT / "build/bin/simtlm"))
HEADING = "# Power: docs/power.md has the method and the sources."
IN_WATTS = ("board", "leakage", "issue.awake", "issue.awake_lane")
UNITS = {"fJ": 1e-3, "pJ": 1, "nJ": 1e3, "uW": 1e-3, "mW": 1, "W": 1e3}
# A platform that extends none places the monitors.
MONITORS = {"issue": ("issue_monitor", "sm.scheduler.issue"),
            "shared": ("shared_monitor", "sm.shared.in"), "l1": ("memory_monitor", "sm.l1.in"),
            "texture": ("memory_monitor", "sm.tcache.in"),
            "network": ("memory_monitor", "sm.port.out"), "l2": ("memory_monitor", "l2.in"),
            "dram": ("dram_monitor", "dram.in"), "pcie": ("host_monitor", "pcie.in")}

Values = dict[str, float]  # by path below `power`, in picojoules and milliwatts


@dataclass
class Card:
    platform: str
    mhz: int  # at which the voltage is taken as 1 V
    values: Values
    curve: dict[int, float]  # volts by MHz
    notes: list[str] = field(default_factory=list)


def scaled_curve(source: Card, mhz: int) -> dict[int, float]:
    return {round(clock * mhz / source.mhz): volts for clock, volts in source.curve.items()}


def spell(name: str, value: float) -> str:
    small, large = ("mW", "W") if name in IN_WATTS else ("pJ", "nJ")
    rounded = round(float(f"{value:.3g}"), 3)
    return f"{rounded:g}{small}" if rounded < 1000 else f"{rounded / 1000:g}{large}"


def spell_curve(card: Card) -> str:
    return ", ".join(f"{volts:g}V at {mhz}MHz" for mhz, volts in card.curve.items())


def simtlm(*args: str) -> str:
    return subprocess.run([SIMTLM, *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def calibrate(action: str, card: Card, rows: list[Row], sms: int | None = None) -> str:
    changes = [f"power.{name}={spell(name, value)}" for name, value in card.values.items()]
    changes += [f"power.voltages={spell_curve(card)}", "power.nominal_voltage=1V"]
    changes += [f"sm.count={sms}"] if sms else []
    with tempfile.NamedTemporaryFile("w", suffix=".csv", newline="") as file:
        writer = csv.DictWriter(file, list({name: 0 for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
        file.flush()
        return simtlm("calibrate", action, file.name, f"--platform={card.platform}",
                      *(f"--set={change}" for change in changes))


def watts(card: Card, row: Row, sms: int | None = None) -> float:
    one_second: Row = {"benchmark": "load", "watts": 1, "time_s": 1, "power.l2.bytes": 0}
    return float(calibrate("price", card, [one_second | row], sms).splitlines()[1].split()[-2])


def fit(start: Card, rows: list[Row], source: str, sms: int | None = None) -> Card:
    """`sms` is the measured card's, if that is not the platform's."""
    overlay = calibrate("fit", start, rows, sms)
    values = {name: float(number) * UNITS[unit] for name, number, unit in
              re.findall(r"^power\.(\S+): ([\d.]+)(\w?[JW])", overlay, re.MULTILINE)}
    curve = {int(mhz): float(volts) for volts, mhz in re.findall(r"([\d.]+)V at (\d+)MHz", overlay)}
    error = overlay.splitlines()[1].lstrip("# ")
    print(f"{source}: {overlay.splitlines()[0].lstrip('# ')} {error}")
    return Card(start.platform, start.mhz, {name: values[name] for name in start.values}, curve,
                [f"Fitted to {source}.", error])


def wrap(text: str, first: str, rest: str) -> list[str]:
    """Breaks no line within `key: value`, nor within a point of the curve."""
    joined = text.replace(": ", ":\0").replace("V at ", "V\0at\0")
    return [line.replace("\0", " ") for line in
            textwrap.wrap(joined, 100, initial_indent=first, subsequent_indent=rest)]


def write_section(card: Card) -> None:
    file = ROOT / "platforms" / f"{card.platform}.yaml"
    above = file.read_text().split(HEADING)[0].rstrip()
    is_base = not re.search("^extends:", above, re.MULTILINE)
    groups: dict[str, list[str]] = {name: [] for name in ("", *MONITORS)}
    values = card.values
    if "-> sm.tcache.in" in simtlm("platforms", card.platform):
        values = values | {"texture.byte": values["l1.byte"]}
    for name, value in values.items():
        group, _, key = name.rpartition(".")
        groups[group].append(f"{key}: {spell(name, value)}")

    lines = [HEADING, *wrap(" ".join(card.notes), "# ", "# "), "power:"]
    lines += ["  type: power_model", "  nominal_voltage: 1V"] if is_base else []
    lines += wrap(f"[{spell_curve(card)}]", "  voltages: ", " " * 13)
    lines += ["  " + entry for entry in groups[""]]
    for name, (kind, link) in MONITORS.items():
        place = [f"type: {kind}", f"link: {link}"] if is_base else []
        if groups[name]:
            lines += wrap("{" + ", ".join(place + groups[name]) + "}", f"  {name}: ",
                          " " * (len(name) + 5))
    file.write_text(above + "\n\n" + "\n".join(lines) + "\n")
