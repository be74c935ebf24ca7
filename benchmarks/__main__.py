"""Run the benchmarks and print their tables as Markdown."""

import argparse
import os
import platform
from importlib import import_module
from importlib.metadata import version

from benchmarks.harness import Bench, against_targets, duration, print_table, times

SECTIONS = (
    "defaults",
    "intervals",
    "sweep",
    "speed",
    "shapes",
    "arrangements",
    "forecasts",
    "search",
    "drift",
    "production",
    "multilabel",
    "report",
    "cliffs",
    "growth",
    "memory",
    "cold",
    "kernels",
    "every_call",
)
PACKAGES = "polars pandas numpy numba polarbearings polars-ds rapidstats genieclust scikit-learn"
PACKAGES += " utilsforecast"


def speed_rows(only):
    for job, found in Bench("benchmarks.speed").outcomes(only):
        peer = found.peer + "".join(f"; {name} ran out of memory" for name in found.failed)
        times_taken = duration(found.ours), duration(found.limit), peer, duration(found.theirs)
        yield job.name, *times_taken, *against_targets(found.ratio, job.floor, job.goal)


def default_rows(only):
    for job, found in Bench("benchmarks.defaults").outcomes(only):
        times_taken = duration(found.ours), found.peer, duration(found.theirs)
        yield job.name, *times_taken, *against_targets(found.ratio, job.floor, job.goal)


def shape_rows(only):
    for job, found in Bench("benchmarks.shapes").outcomes(only):
        ratio = times(found.ratio) + " (a loss)" * (found.ratio < 1)
        yield job.name, duration(found.ours), duration(found.theirs), ratio


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--section", action="append", choices=SECTIONS, help="default: all")
    parser.add_argument("--only", default="", help="only the jobs whose name holds this text")
    options = parser.parse_args()
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    print(f"{machine}, {versions}\n")
    for section in options.section or SECTIONS:
        print(f"## {section}\n")
        if section == "defaults":
            header = "job, frame_metrics, beside, its time, ratio, floor / goal, verdict"
            print_table(header.split(", "), default_rows(options.only))
        elif section == "speed":
            header = (
                "job, frame_metrics, limit, fastest peer, its time, ratio, floor / goal, verdict"
            )
            print_table(header.split(", "), speed_rows(options.only))
        elif section == "shapes":
            print_table(
                ["job", "frame_metrics", "polarbearings", "ratio"], shape_rows(options.only)
            )
        else:
            import_module(f"benchmarks.{section}").report()


if __name__ == "__main__":
    main()
