#!/usr/bin/env python3
"""Records a real card's timing, counters and watts, as measurements/h100 has them.

BUILD is a build folder with the targets `all` and `feature_kernels`. It needs nvcc and ncu on the
PATH, takes about seven minutes, and changes no setting of the card.
"""
import argparse
import csv
import ctypes
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SUITE_RUNS = 5
SCALES = {"bench": (8, 64), "cases": (1, 8)}
WATTS_SCALE = 64
METRICS = """
    gpu__time_duration.sum gpc__cycles_elapsed.max sm__cycles_active.max smsp__inst_executed.sum
    smsp__thread_inst_executed_per_inst_executed.ratio launch__registers_per_thread
    sm__warps_active.avg.pct_of_peak_sustained_active
    l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum
    l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss.sum
    lts__t_sectors_srcunit_tex_op_read.sum lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum
    lts__t_sectors_srcunit_tex_op_write.sum dram__bytes_read.sum dram__bytes_write.sum
    l1tex__data_pipe_lsu_wavefronts_mem_shared.sum""".split()


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True,
                          check=True, env={**os.environ, "LC_ALL": "C"}).stdout


def rows_of(text: str) -> list[list[str]]:
    return list(csv.reader(line for line in text.splitlines() if not line.startswith(("#", "=="))))


def write(path: Path, rows: Iterable[Sequence[object]], notes: str = "") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.write(notes)
        csv.writer(file, lineterminator="\n").writerows(rows)


def open_driver() -> ctypes.CDLL:
    driver = ctypes.CDLL("libcuda.so.1")
    if driver.cuInit(0) != 0:
        raise OSError("there is no GPU to record")
    return driver


def programs(folder: str) -> list[str]:
    return sorted(source.stem for source in (ROOT / "kernels" / folder).glob("*.cu"))


def attributes(_build: Path, out: Path) -> None:
    """What the driver reports, but for where the card is plugged in."""
    header = Path(shutil.which("nvcc") or "nvcc").resolve().parents[1] / "include/driver_types.h"
    driver = open_driver()
    rows: list[Sequence[object]] = [("attribute", "number", "value")]
    value = ctypes.c_int()
    for name, number in re.findall(r"cudaDevAttr(\w+) += (\d+)", header.read_text()):
        if not re.search("Pci|Numa|Reserved\\d", name) and driver.cuDeviceGetAttribute(
                ctypes.byref(value), int(number), 0) == 0:
            rows.append((name, number, value.value))
    write(out / "attributes.csv", rows)


def features(build: Path, out: Path) -> None:
    rows = [("program", "verdict")]
    for name in programs("features"):
        done = subprocess.run([build / "kernels" / name], capture_output=True, text=True)
        rows.append((name, (done.stdout.splitlines() or [f"status {done.returncode}"])[-1]))
    write(out / "features.csv", rows)


def microbench(build: Path, out: Path) -> None:
    runs = [output_of(build / "bin/simtlm", "calibrate", "run", "--gpu", "--full")
            for _ in range(SUITE_RUNS)]
    rows: list[Sequence[object]] = [("benchmark", "setting", "value", "unit", "least", "most")]
    for point in zip(*(rows_of(run)[1:] for run in runs), strict=True):
        name, setting, _, unit = point[0]
        values = sorted((row[2] for row in point), key=float)
        rows.append((name, setting, values[len(values) // 2], unit, values[0], values[-1]))
    write(out / "microbench.csv", rows, "".join(re.findall(r"^#.*\n", runs[0], re.MULTILINE)))


def counters(build: Path, out: Path) -> None:
    for folder, scales in SCALES.items():
        for name, scale in ((name, scale) for name in programs(folder) for scale in scales):
            with tempfile.NamedTemporaryFile("r") as log:
                output_of("ncu", "--csv", "--page=raw", "--print-units=base",
                          "--clock-control=none", "--cache-control=none",
                          "--replay-mode=application", "--metrics=" + ",".join(METRICS),
                          "--log-file", log.name, build / "kernels" / name, scale)
                page = rows_of(Path(log.name).read_text())
            kept = [page[0].index(name) for name in ("ID", "Kernel Name", "Grid Size", *METRICS)]
            write(out / f"counters/{name}.{scale}.csv", ([row[i] for i in kept] for row in page))


def watts(build: Path, out: Path) -> None:
    output_of(build / "bin/simtlm", "calibrate", "watts", "--out", out / "watts.csv")


def program_watts(build: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "relaunch.so"
        output_of("nvcc", "-shared", "-Xcompiler=-fPIC", "-cudart=shared", "-o", library,
                  Path(__file__).with_name("relaunch.cpp"))
        # The first launch of bfs visits one vertex.
        tables = [rows_of(output_of(build / "bin/simtlm", "calibrate", "watts", "--", "env",
                                    f"LD_PRELOAD={library}", build / "kernels" / name, WATTS_SCALE))
                  for name in programs("bench") if name != "bfs"]
    write(out / "program_watts.csv", [tables[0][0], *(table[1] for table in tables)])


def main() -> None:
    parts = {part.__name__: part
             for part in (attributes, features, microbench, counters, watts, program_watts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", metavar="BUILD", type=Path)
    parser.add_argument("out", metavar="FOLDER", type=Path)
    parser.add_argument("--only", action="append", choices=parts, help="default: all of them")
    arguments = parser.parse_args()
    try:
        open_driver()  # or `features` would record the want of a GPU as the card's verdicts
        arguments.out.mkdir(parents=True, exist_ok=True)
        for name in arguments.only or parts:
            print(name, flush=True)
            parts[name](arguments.build.resolve(), arguments.out)
    except (OSError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"card: {error}\n")


if __name__ == "__main__":
    main()
