#!/usr/bin/env python3
"""Times frames, kernels, start-up and PNGs, each beside its baseline. Run it in the build's folder."""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest import mock

# The baseline's time over ours that each scene aims at, on an H100 or H200.
SCENES = {
    "game": 8,
    "depth": 4,
    "grid": 3,
    "sprites": 2,
    "layers": 15,
    "scattered": 1.5,
    "plume": 1.5,
    "hot-spot": 1.5,
    "passes": 2,
}
CPU_TARGET = 1 / 1.5
# Two rasterisers agree if no more than this share of the pixels is further off than this.
MOST_SHARE, TOLERANCE = 0.005, 4
rows: list[dict[str, Any]] = []


def call(*words: object) -> str:
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds(*words: object) -> float:
    start = time.perf_counter()
    call(*words)
    return time.perf_counter() - start


def run(title: str, frames: int, *more: object) -> Any:
    call(
        "./sycorax",
        "run",
        title,
        "--frames",
        frames,
        "--report",
        work / "report.json",
        *more,
        "--",
        options.size,
    )
    return json.loads((work / "report.json").read_text())


def run_timed(title: str, frames: int, *more: object) -> Any:
    """A flip waits for the device only if its frame is read, so the first and the last are."""
    return run(title, frames, "--select", f"1,{frames}", *more)


def run_scene(name: str, frames: int, *more: object) -> Any:
    return run_timed("tests/frames", frames, "--env", f"SCENE={name}", *more)


def frame_ms(report: Any) -> float:
    """The second frame may be drawn before the first is shown, so it does not count."""
    stats = report["stats"]
    return float(stats["last_flip_ms"] - stats["first_flip_ms"]) / int(stats["flips"] - 2)


def row(name: str, ours: float, baseline: float, unit: str, target: float, report: Any = None) -> None:
    """The target is the least that the baseline over ours should be."""
    ratio = baseline / ours
    rows.append(
        {
            "name": name,
            "ours": ours,
            "baseline": baseline,
            "unit": unit,
            "ratio": ratio,
            "target": target,
            "met": ratio >= target,
        }
    )
    if report:
        rows[-1] |= {"device": report["device"]["name"], "stats": report["stats"]}
    print(
        f"{name:44}{ours:10.2f}{baseline:10.2f} {unit:4}{ratio:8.2f}{target:8.2f} ",
        "met" if ratio >= target else "MISSED",
        flush=True,
    )
    if options.json:
        options.json.write_text(
            json.dumps(
                {"format": "sycorax-bench", "version": 1, "size": options.size, "rows": rows}, indent=1
            )
        )


def check_picture(ours: Path, theirs: Path, pixels: int) -> None:
    limits = ["--tolerance", TOLERANCE, "--max-pixels", int(MOST_SHARE * pixels)]
    call("./sycorax", "compare", ours / "frame-000001.png", theirs, *limits)


def scene(name: str) -> None:
    width, height = map(int, options.size.split("x"))
    theirs = work / "baseline.png"
    baseline = float(call("tests/baseline", name, width, height, min(options.frames, 20), theirs))
    run_scene(name, 2)
    report = run_scene(name, options.frames, "--dump", work / name)
    check_picture(work / name, theirs, width * height)
    target = CPU_TARGET if report["device"]["cpu"] else SCENES[name]
    row(f"{name}; Vulkan's graphics pipeline", frame_ms(report), baseline, "ms", target, report)


def best_ms(name: str) -> float:
    return min(frame_ms(run_scene(name, options.frames)) for _ in range(3))


def scaling() -> None:
    for name in "grid", "sprites":
        whole, tenth = best_ms(name), best_ms(f"{name}-tenth")
        row(f"{name}; ten times a tenth of it", whole, 10 * tenth, "ms", 10 / 11)
    much, little = (
        run_scene("sprites-tenth", 4 * options.frames, "--env", f"SPARE_MIB={size}")
        for size in (options.spare, 64)
    )
    row(f"{options.spare} MiB mapped; 64 MiB", frame_ms(much), frame_ms(little), "ms", 1 / 1.2, much)


def endurance() -> None:
    long, short = (run_scene("sprites-tenth", factor * options.frames)["stats"] for factor in (100, 10))
    row(
        f"{100 * options.frames} frames; ten times a tenth",
        long["last_flip_ms"],
        10 * short["last_flip_ms"],
        "ms",
        10 / 11,
    )
    row(
        "their peak memory; that of a tenth",
        long["peak_memory_bytes"] / 2**20,
        short["peak_memory_bytes"] / 2**20,
        "MiB",
        0.98,
    )


def compiling() -> None:
    def boot(cache: str, *more: object) -> Any:
        """The driver's own cache must start empty too."""
        names = "__GL_SHADER_DISK_CACHE_PATH", "MESA_SHADER_CACHE_DIR"
        (work / cache).mkdir(exist_ok=True)
        with mock.patch.dict(os.environ, dict.fromkeys(names, str(work / cache))):
            return run_scene("shaders", 1, "--cache", work / cache, *more)

    many, one, warm = boot("many"), boot("one", "--compile-threads", 1), boot("many")
    if warm["stats"]["shaders_compiled"] or not many["frames"] == one["frames"] == warm["frames"]:
        raise SystemExit("a warm cache must compile nothing, and change nothing")
    row(
        "first boot, 500 shaders; one compile thread",
        many["stats"]["wall_ms"],
        one["stats"]["wall_ms"],
        "ms",
        6,
        many,
    )


def demo() -> None:
    frames, title = 5 * options.frames, "examples/demo"
    run(title, 2)
    drawn, dumped = run(title, frames, "--select", "last"), run(title, frames, "--dump", work / "demo")
    if drawn["frames"][-1]["hash"] != dumped["frames"][-1]["hash"]:
        raise SystemExit("the demo's runs disagree about their last frame")
    row("the demo, drawn; 200 a second", frame_ms(drawn), 1000 / 200, "ms", 1, drawn)
    row("the demo, each frame a PNG; 60 a second", frame_ms(dumped), 1000 / 60, "ms", 1, dumped)
    ours, theirs, our_bytes, their_bytes = map(
        float, call("tests/baseline", "png", dumped["frames"][-1]["file"]).split()
    )
    row("encoding a PNG; libpng's defaults", ours, theirs, "ms", 4)
    row("its size; libpng's", our_bytes / 1024, their_bytes / 1024, "KiB", 1 / 1.3)
    shutil.rmtree(work / "demo")
    first = min(seconds("./sycorax", "run", title, "--frames", 1, "--dump", work / "first") for _ in range(3))
    row(
        "start to first PNG; opening a device + 0.25",
        first,
        min(seconds("tests/baseline", "device") for _ in range(3)) + 0.25,
        "s",
        1,
    )


def engine() -> None:
    width, height = map(int, options.size.split("x"))
    title, ours, theirs = "examples/engine", work / "engine", work / "baseline.png"
    baseline = float(call("tests/engine_baseline", width, height, min(options.frames, 20), theirs))
    run(title, 2)
    report = run_timed(title, options.frames, "--dump", ours)
    check_picture(ours, theirs, width * height)
    row("engine; Vulkan's graphics pipeline", frame_ms(report), baseline, "ms", 3, report)


def kernels() -> None:
    os.environ.update(SYX_BUILD=str(Path.cwd()), SYX_GROUPS=str(options.groups))
    said = call("tests/kernels_test").splitlines()
    lines = [line.split()[1:] for line in said if line.startswith("kernel ")]
    for name, wave, ours, theirs in lines:
        row(f"kernel {name}, wave{wave}; GLSL", float(ours), float(theirs), "ms", 1 / 2)
    means = [statistics.geometric_mean(float(line[side]) for line in lines) for side in (2, 3)]
    row("their geometric mean", means[0], means[1], "ms", 1 / 1.3)


def doom() -> None:
    if not options.doom:
        print("Doom's timedemo: not run, as --doom names no folder")
        return
    core = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    words = ["-iwad", "freedoom1.wad", "-nogui", "-timedemo", "demo1"]
    drivers = {"SDL_VIDEODRIVER": "dummy", "SDL_RENDER_DRIVER": "software"}

    def play(*command: object) -> float:
        start = time.perf_counter()
        line = [str(word) for word in (*core, *command, *words)]
        done = subprocess.run(line, cwd=options.doom, env=os.environ | drivers, capture_output=True)
        if b"timed 1531 gametics" not in done.stdout + done.stderr:
            raise SystemExit(f"{line} did not play the whole demo")
        return time.perf_counter() - start

    guest = [Path("sycorax").resolve(), "run", "doom.elf", "--env", "SDL_RENDER_DRIVER=software", "--"]
    ours, theirs = map(min, zip(*[(play(*guest), play("./doom")) for _ in range(3)]))
    row("Doom's timedemo on one core; native", ours, theirs, "s", 1 / 1.15)


parts = {part.__name__: part for part in (demo, engine, scaling, endurance, compiling, kernels, doom)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("only", nargs="*", help=f"some of: {' '.join([*SCENES, *parts])}")
parser.add_argument("--size", default="3840x2160")
parser.add_argument("--frames", type=int, default=100)
parser.add_argument("--groups", type=int, default=32768, help="of 256 threads in a kernel; a power of two")
parser.add_argument("--spare", type=int, default=8192, help="MiB to map and leave alone")
parser.add_argument("--doom", type=Path, help="a folder with doom.elf, a native doom and freedoom1.wad")
parser.add_argument("--json", type=Path, help="write the rows, each with its profile, here")
options = parser.parse_args()
print(f"{'ours; baseline':44}{'ours':>10}{'baseline':>10}{'ratio':>13}{'target':>8}")
with tempfile.TemporaryDirectory() as folder:
    work = Path(folder)
    for chosen in options.only or [*SCENES, *parts]:
        scene(chosen) if chosen in SCENES else parts[chosen]()
