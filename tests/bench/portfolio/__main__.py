"""Chooses the presets' list of members from out-of-fold predictions.

Each candidate in tests/bench/portfolio/candidates.yaml is trained on each table, unless FOLDER has
its predictions already. docs/accuracy.md gives the method.
"""

import argparse
import random
import sys
from pathlib import Path

import yaml
from benchmark import tables
from benchmark.markdown import print_table
from benchmark.processes import ROOT, RunError

from .choice import Ensembles, Members, choose, costs_on, head_of, held_out_ratios, mean_ratio
from .records import Records, Settings, record_all
from .variations import vary

CANDIDATES = Path(__file__).with_name("candidates.yaml")
PORTFOLIO = ROOT / "lib/descent/settings/portfolio.yaml"
BUDGETS = (2, 3, 5, 10, 20)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./bootstrap portfolio",
        description=__doc__,
        epilog=tables.HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="where the predictions are kept")
    add("--tables", type=Path, action="append", required=True, metavar="DIR", help="see below")
    add("--table", action="append", default=[], metavar="NAME", help="use only these of them")
    add("--draw", type=int, default=0, metavar="N", help="add N variations of the chosen members")
    add("--write", action="store_true", help=f"rewrite {PORTFOLIO.relative_to(ROOT)}")
    return parser.parse_args()


def as_line(item: object) -> str:
    """An item of a YAML list, on one line."""
    return "- " + yaml.safe_dump(item, default_flow_style=True, sort_keys=False, width=10_000)


def ensembles_of(records: list[Records], candidates: list[Settings]) -> list[Ensembles]:
    record_all(records, candidates)
    return [Ensembles([table.read(one) for one in candidates]) for table in records]


def report(ensembles: list[Ensembles], members: Members) -> None:
    costs = costs_on(ensembles)
    print("Errors are relative to the first candidate's.\n")
    rows = [
        [
            str(candidate + 1),
            f"{costs[candidate]:.2f}",
            f"{mean_ratio(ensembles, (candidate,)):.3f}",
            f"{mean_ratio(ensembles, members[: place + 1]):.3f}",
        ]
        for place, candidate in enumerate(members)
    ]
    print_table(["Candidate", "Cost", "Error alone", "Error with those before"], rows)
    rows = [
        [str(budget), f"{mean_ratio(ensembles, head_of(members, costs, budget)):.3f}", f"{it:.3f}"]
        for budget, it in zip(BUDGETS, held_out_ratios(ensembles, BUDGETS), strict=True)
    ]
    print_table(["Budget", "Error", "Error on tables that had no say"], rows)


def main() -> None:
    args = parse_arguments()
    # Of two tables with one name, the earlier folder's counts.
    named = {it.name: it for own in args.tables[::-1] for it in tables.tables_in(own, args.table)}
    records = [Records(named[name], args.folder.resolve()) for name in sorted(named)]
    candidates = yaml.safe_load(CANDIDATES.read_text())
    if args.draw:
        parents = choose(ensembles_of(records, candidates), max(BUDGETS))
        rng = random.Random(len(candidates))
        drawn = [vary(candidates[rng.choice(parents)], rng) for _ in range(args.draw)]
        with CANDIDATES.open("a") as file:
            file.writelines(map(as_line, drawn))
        candidates += drawn
    ensembles = ensembles_of(records, candidates)
    members = choose(ensembles, max(BUDGETS))
    report(ensembles, members)
    if args.write:
        costs = costs_on(ensembles).round(2).tolist()
        entries = [{"cost": costs[one], "settings": candidates[one]} for one in members]
        PORTFOLIO.write_text(
            "# `./bootstrap portfolio` writes this list; portfolio.hpp says how to read it.\n"
            + "".join(map(as_line, entries))
        )


try:
    main()
except RunError as error:
    sys.exit(str(error))
