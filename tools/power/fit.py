#!/usr/bin/env python3
"""Fits every shipped platform's power coefficients, and rewrites the section that ends its file.

Usage: fit.py FOLDER, which holds the published tables that docs/power.md lists.
"""
import csv
import sys
from pathlib import Path

import tables
from cards import ROOT, Card, Values, fit, scaled_curve, watts, write_section
from tables import Row

# In picojoules and milliwatts, for a 12 nm chip with HBM2. Fits start here.
ESTIMATES: Values = {
    # A V100 with one SM at work draws 42 W.
    "board": 15e3, "leakage": 100, "sm_cycle": 130, "dram_cycle": 6e3,
    # AccelWattch's 0.65 W for each further lane, over 320 schedulers.
    "issue.awake": 20, "issue.awake_lane": 2,
    # Arithmetic is between the 45 nm and 7 nm figures of Jouppi et al. With operands and issue, a
    # multiply-add comes to the A100's 10 pJ in the roofline table, and one of doubles to the V100's
    # 30 pJ. A tensor lane does eight multiply-adds of halves, and reads four registers more.
    "issue.instruction": 100, "issue.operand": 1.5, "issue.int": 1.5, "issue.fp32": 2.3,
    "issue.fp64": 22, "issue.half": 1.4, "issue.sfu": 9, "issue.convert": 2.3, "issue.tensor": 15,
    "issue.uniform": 0.1, "issue.branch": 0.5, "issue.load_store": 1.5,
    # SRAM from Jouppi et al., the way to L2 from Antepara et al., and HBM2 from O'Connor et al.
    "shared.wavefront": 200, "l1.byte": 4, "network.byte": 19, "l2.byte": 19,
    "dram.byte": 50, "dram.activation": 909, "pcie.byte": 80,
}
OFF_CHIP = ("board", "dram_cycle", "dram.byte", "dram.activation", "pcie.byte")
# From a multiply-add's 4.6 pJ at 45 nm and 1.69 pJ at 7 nm.
PROCESS_EXPONENT = 0.54
# Picojoules a bit in the devices. GDDR3 is taken as GDDR5, and HBM3 as HBM2e.
HBM2, HBM2E, GDDR5, GDDR6 = 3.97, 4.3, 14.0, 7.5
V100_CURVE = {802: 0.8, 945: 0.82, 1087: 0.85, 1237: 0.92, 1380: 1.0}


def times(values: Values, factor: float, names: tuple[str, ...] | None = None) -> Values:
    """Scales the named coefficients, or else those on the chip."""
    chosen = names or tuple(name for name in values if name not in OFF_CHIP)
    return {name: value * (factor if name in chosen else 1) for name, value in values.items()}


def by_process(values: Values, from_nm: float, to_nm: float) -> Values:
    return times(values, (to_nm / from_nm) ** PROCESS_EXPONENT)


def by_memory(values: Values, from_pj: float, to_pj: float) -> Values:
    """The controller's share stays."""
    return values | {"dram.byte": values["dram.byte"] + 8 * (to_pj - from_pj)}


def derived(source: Card, name: str, mhz: int, values: Values, note: str) -> Card:
    return Card(name, mhz, values, scaled_curve(source, mhz), [f"NOT MEASURED: {note}"])


def fit_titan_x(folder: Path) -> Card:
    start = by_memory(by_process(ESTIMATES, 12, 28), HBM2, GDDR5)
    return fit(Card("gtx980", 1216, start, {595: 0.85, 975: 0.9, 1216: 1.0}),
               tables.titan_x(folder), "a GTX TITAN X's watts", sms=24)


def fit_volta(folder: Path, titan: Card) -> list[Card]:
    # Only the TITAN X's table loads these two alone.
    scaled = by_process(titan.values, 28, 12)
    start = ESTIMATES | {name: scaled[name] for name in ("issue.sfu", "shared.wavefront")}
    rows = tables.programs(folder, "Tesla V100", 80) + tables.roofline(folder, "V100 PCIe", 80)
    v100 = fit(Card("v100", 1380, start, V100_CURVE), rows, "V100s' watts [dvfs] [roofline]")
    slope = (1 - v100.curve[1237]) / (1380 - 1237)
    v100.curve[1630] = round(1 + slope * 250, 3)  # which no row reaches

    # Of the Quadro, only what it draws at rest is known apart from the kernels that judge it.
    at_rest = (tables.figure(folder, "Quadro GV100", "constant_power") +
               80 * tables.figure(folder, "Quadro GV100", "idle_core_power"))
    gv100 = Card("gv100", 1380, dict(v100.values), v100.curve, [
        f"v100's coefficients, with a board that makes up this card's {at_rest:.0f} W at rest "
        "[energy]."])
    gv100.values["board"] += 1e3 * (at_rest - watts(gv100, {"core_mhz": 1417}))
    return [v100, gv100,
            derived(v100, "rtx2060", 1680,
                    times(by_memory(v100.values, HBM2, GDDR6), 0.5, ("dram_cycle",)),
                    "v100's, of the same process, with GDDR6.")]


def fit_maxwell_and_pascal(folder: Path, titan: Card) -> list[Card]:
    gtx980 = fit(Card("gtx980", 1216, titan.values, {700: 0.9, 1216: 1.0, 1300: 1.02, 1500: 1.2}),
                 tables.programs(folder, "GTX 980", 16, 2),
                 "a GTX 980's watts [dvfs], from a fit to a GTX TITAN X's [titanx]")
    curve = {920: 0.8, 1582: 1.0, 2000: 1.0}
    return [gtx980, fit(Card("gtx1080ti", 1582, by_process(gtx980.values, 28, 16), curve),
                        tables.programs(folder, "GTX 1080 Ti", 28, 4), "its watts [dvfs]")]


def fit_ampere_and_hopper(folder: Path, v100: Card) -> list[Card]:
    def start(name: str, mhz: int, nm: float, memory: float) -> Card:
        values = by_memory(by_process(v100.values, 12, nm), HBM2, memory)
        return Card(name, mhz, values, scaled_curve(v100, mhz))

    a100 = fit(start("a100", 1410, 7, HBM2E), tables.roofline(folder, "A100 40GB", 108),
               "one kernel on A100s [roofline], from v100's scaled to 7 nm")
    a40 = fit(start("rtx3070", 1725, 8, GDDR6), tables.roofline(folder, "A40", 84), "A40s' watts",
              sms=84)
    cards = [a100]
    for name, mhz, share in (("rtx3060", 1777, 192 / 384), ("rtx3070", 1725, 256 / 384)):
        cards.append(derived(a40, name, mhz, times(a40.values, share, ("board", "dram_cycle")),
                             "fitted to one kernel on the A40, of the same family [roofline]."))
    h200 = fit(start("h100", 1980, 4, HBM2E), tables.roofline(folder, "H200", 132),
               "one kernel on an H200")
    return [*cards, fit_h100(h200)]


def fit_h100(start: Card) -> Card:
    lines = (ROOT / "measurements/h100/watts.csv").read_text().splitlines()
    rows: list[Row] = [dict(row) for row in csv.DictReader(
        line for line in lines if not line.startswith("#"))]
    return fit(start, rows, "measurements/h100/watts.csv, from a fit to an H200 [roofline]")


def half_load(sms: int, lanes: int, schedulers: int, mhz: int, gb_per_s: float) -> Row:
    """One second at half the peaks of arithmetic and of DRAM."""
    cycles, moved = sms * mhz * 1e6, gb_per_s * 1e9 / 2
    return (tables.issue_counts(cycles * schedulers, {"fp32": cycles * lanes / 2}) |
            tables.memory_counts(moved, moved, moved))


def scale_older(titan: Card) -> list[Card]:
    """Older designs spend far more than their process explains, so their TDP sets a factor too."""
    share_of_tdp = watts(titan, half_load(24, 128, 4, 1216, 336), sms=24) / 250
    cards = []
    for name, nm, tdp, sms, lanes, schedulers, mhz, bus_bits, gb_per_s in (
            ("k10", 28, 112.5, 8, 192, 4, 745, 256, 160),  # one of the board's two GPUs
            ("gtx480", 40, 250, 15, 32, 2, 1401, 384, 177),
            ("c2050", 40, 247, 14, 32, 2, 1150, 384, 144),
            ("gtx285", 55, 204, 30, 8, 1, 1476, 512, 159),
            ("fx5800", 55, 189, 30, 8, 1, 1296, 512, 102),
            ("fx5600", 90, 171, 16, 8, 1, 1350, 384, 77)):
        values = times(by_process(titan.values, 28, nm), bus_bits / 384, ("board", "dram_cycle"))
        load = half_load(sms, lanes, schedulers, mhz, gb_per_s)
        whole, off_chip = (watts(derived(titan, name, mhz, times(values, factor), ""), load)
                           for factor in (1, 0))
        factor = (share_of_tdp * tdp - off_chip) / (whole - off_chip)
        cards.append(derived(titan, name, mhz, times(values, factor),
                             f"a GTX TITAN X's [titanx], scaled to {nm} nm, and on the chip by "
                             f"{factor:.2f} more to suit the TDP."))
    return cards


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    titan = fit_titan_x(folder)
    volta, maxwell = fit_volta(folder, titan), fit_maxwell_and_pascal(folder, titan)
    later = fit_ampere_and_hopper(folder, volta[0])
    for card in volta + maxwell + later + scale_older(titan):
        write_section(card)


if __name__ == "__main__":
    main()
