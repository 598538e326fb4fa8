"""Turns published measurements into rows for `simtlm calibrate fit`.

The tables give profilers' counters, utilisations or rates, not what the monitors count. The ratios
that fill the gaps are those of the benchmarks in kernels/, as simulated.
"""
import csv
from pathlib import Path

Row = dict[str, float | str]

# The model is judged on these programs, so it never learns from them.
JUDGED = ("backprop", "pathfinder", "srad", "dct8x8", "binomialOptions", "fastWalshTransform",
          "histogram", "SobolQRNG", "cudaTensorCoreGemm")
# Their main traffic is texels, for which the table has no counter.
TEXTURED = ("convolutionTexture", "stereoDisparity")

WARP = 32
SECTOR = 32
SCHEDULERS = 4
OPERANDS_PER_LANE = 2.2
BYTES_PER_ACTIVATION = 256
LAUNCH_SECONDS = 5e-6
# Of the lanes that a profiler counts as neither integer nor floating point.
OTHER_LANES = {"load_store": 0.45, "int": 0.3, "branch": 0.2, "convert": 0.05}


def read(file: Path, device: str) -> list[dict[str, str]]:
    with file.open(newline="") as text:
        return [row for row in csv.DictReader(text) if row["device"] == device]


def issue_counts(awake_cycles: float, lanes: dict[str, float], width: float = WARP,
                 operands: float = OPERANDS_PER_LANE) -> Row:
    """`width` is the mean of active lanes in an instruction."""
    total = sum(lanes.values())
    counts = {"awake_cycles": awake_cycles, "awake_lane_cycles": awake_cycles * width,
              "instructions": total / width, "operands": total * operands}
    counts |= {unit + "_lanes": count for unit, count in lanes.items()}
    return {"power.issue." + name: count for name, count in counts.items()}


def memory_counts(l1: float, l2: float, dram: float, wavefronts: float = 0) -> Row:
    return {"power.l1.bytes": l1, "power.network.bytes": l2, "power.l2.bytes": l2,
            "power.dram.bytes": dram, "power.dram.activations": dram / BYTES_PER_ACTIVATION,
            "power.shared.wavefronts": wavefronts}


def profiled_counts(row: dict[str, str], sms: int) -> Row:
    def total(*names: str) -> float:
        return sum(float(row[name]) for name in names)

    x, y, z, *block = map(int, row["grid_block"].replace("(", "").replace(")", "").split())
    width = min(WARP, block[0] * block[1] * block[2])
    lanes = {unit: total(f"thread_{unit}_instructions") for unit in ("int", "fp32", "fp64")}
    others = max(0, total("warp_instructions") * width - sum(lanes.values()))
    for unit, share in OTHER_LANES.items():
        lanes[unit] = lanes.get(unit, 0) + share * others
    awake = min(sms, x * y * z) * SCHEDULERS * total("time_ms") * total("core_mhz") * 1e3
    # Before Volta the profiler counts two transactions for each sector loaded.
    loads = total("global_load_transactions") / (1 if "V100" in row["device"] else 2)
    return issue_counts(awake, lanes, width) | memory_counts(
        SECTOR * (loads + total("global_store_transactions")),
        SECTOR * total("l2_reads", "l2_writes"), SECTOR * total("dram_reads", "dram_writes"),
        total("shared_load_transactions", "shared_store_transactions"))


def programs(folder: Path, device: str, sms: int, memory_divider: int = 1) -> list[Row]:
    """Whole kernels at several clocks. The divider gives the DRAM's clock as platforms count it."""
    return [{"benchmark": row["app"], "watts": row["watts"], "core_mhz": row["core_mhz"],
             "memory_mhz": float(row["mem_mhz"]) / memory_divider,
             "time_s": float(row["time_ms"]) / 1e3 + LAUNCH_SECONDS, **profiled_counts(row, sms)}
            for row in read(folder / "kernels_dvfs.csv", device)
            if not row["app"].startswith(JUDGED + TEXTURED)]


def roofline(folder: Path, device: str, sms: int) -> list[Row]:
    """One second of kernels/micro/roofline.cu."""
    rows: list[Row] = []
    for row in read(folder / "curves/roofline_power.csv", device):
        size, depth = int(row["element_bytes"]), int(row["fma_depth"])
        moved = float(row["gb_per_s"]) * 1e9
        pairs = moved / (2 * size)
        each = {f"fp{8 * size}": 2 + depth, "load_store": 2, "int": 3, "branch": 0.5}
        operands = (3 * (2 + depth) + 9) / sum(each.values())
        awake = sms * SCHEDULERS * float(row["core_mhz"]) * 1e6
        rows.append({
            "benchmark": f"roofline {depth.bit_length()}", "watts": row["watts"], "time_s": 1,
            "weight": 2,  # a steady reading, where the other tables have means of peaks
            "core_mhz": row["core_mhz"], **memory_counts(moved, moved, moved),
            **issue_counts(awake, {unit: n * pairs for unit, n in each.items()}, WARP, operands)})
    return rows


def titan_x(folder: Path) -> list[Row]:
    """One second of each microbenchmark.

    Utilisations were profiled at 975 and 3505 MHz only. They hold at other clocks only for
    benchmarks that leave DRAM alone. That of the SFUs stops short of a quarter, so it is taken as
    a share of all 128 lanes.
    """
    sms, lanes_of = 24, {"fp32": ("sp", 128), "int": ("int", 128), "fp64": ("dp", 4),
                         "sfu": ("sfu", 128), "load_store": ("shared", 32)}
    l2_bytes_per_cycle, dram_bytes_per_cycle = 768, 96
    rows: list[Row] = []
    for row in read(folder / "curves/titanx_power.csv", "GTX TITAN X"):
        use = {name: float(row[name]) for name in "sp int dp sfu l2 shared dram".split()}
        if use["dram"] > 0.05 and (row["core_mhz"], row["mem_mhz"]) != ("975", "3505"):
            continue
        cycles = float(row["core_mhz"]) * 1e6
        lanes = {unit: use[name] * n * sms * cycles for unit, (name, n) in lanes_of.items()}
        l2 = use["l2"] * l2_bytes_per_cycle * cycles
        dram = use["dram"] * dram_bytes_per_cycle * float(row["mem_mhz"]) * 1e6
        rows.append({
            "benchmark": " ".join(map(str, use.values())), "watts": row["watts"], "time_s": 1,
            "core_mhz": row["core_mhz"], "memory_mhz": float(row["mem_mhz"]) / 2,
            **issue_counts(sms * SCHEDULERS * cycles if any(use.values()) else 0, lanes),
            **memory_counts(l2, l2, dram, use["shared"] * sms * cycles)})
    return rows


def figure(folder: Path, device: str, quantity: str) -> float:
    """The last of the rows of energy.csv that give it."""
    rows = read(folder / "energy.csv", device)
    return float([row["value"] for row in rows if row["quantity"] == quantity][-1])
