"""Runs the trainer and its peers in turn on the same work, and prints Markdown tables."""

import argparse
import inspect
import sys
import tempfile
from pathlib import Path

from . import tables
from .bench import Bench, MissingError
from .machine import describe_machine
from .processes import RunError
from .sections import SECTIONS
from .tasks import HELP, Task, standard_tasks


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./bootstrap bench",
        description=__doc__,
        epilog=HELP + "\n" + tables.HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "words",
        nargs="*",
        metavar="SECTION | FOLDER:TARGET",
        help=f"any of {', '.join(SECTIONS)} (default: all but accuracy); or a further task for "
        "accuracy, which is classification if its target is text",
    )
    add("--tasks", type=Path, metavar="DIR", help="the public data; see below")
    add("--tables", type=Path, metavar="DIR", help="the tables of rules and presets; see below")
    add("--table", action="append", default=[], metavar="NAME", help="use only these of them")
    add("--rounds", type=int, default=3, metavar="N", help="turns, or accuracy's seeds (default 3)")
    add("--quick", action="store_true", help="shrink the work, to see only that it all runs")
    add("--only", choices=("trainer", "peers"), help="run one side of accuracy")
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change the trainer's config in accuracy",
    )
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = make_parser()
    args = parser.parse_intermixed_args()
    args.sections = [word for word in args.words if ":" not in word]
    further = [Task.parse(word) for word in args.words if ":" in word]
    args.all_tasks = (standard_tasks(args.tasks) if args.tasks else []) + further
    for name in args.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section '{name}'; choose from: {', '.join(SECTIONS)}")
    if (further or args.only or args.set) and "accuracy" not in args.sections:
        parser.error("FOLDER:TARGET, --only and --set are for the section accuracy; name it too")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    for task in args.all_tasks:
        if fault := task.fault():
            parser.error(fault)
    return args


def run_section(name: str, bench: Bench) -> bool:
    """Returns whether nothing failed. A failure does not cost the later sections their turn."""
    print(f"## {name.capitalize()}\n\n{inspect.getdoc(SECTIONS[name])}\n")
    try:
        SECTIONS[name](bench)
    except MissingError as missing:
        print(f"Skipped: this needs {missing}.\n")
    except RunError as error:
        print("\nFailed.\n")
        print(error, file=sys.stderr)
        return False
    return True


def main() -> int:
    args = parse_arguments()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(prefix="descent-bench-") as scratch:
        bench = Bench(
            scratch=Path(scratch),
            rounds=args.rounds,
            quick=args.quick,
            tasks=args.all_tasks,
            adult=args.all_tasks[0] if args.tasks else None,
            tables=tables.tables_in(args.tables, args.table) if args.tables else [],
            only=args.only,
            settings=args.set,
        )
        print(describe_machine(bench), end="\n\n")
        names = args.sections or [name for name in SECTIONS if name != "accuracy"]
        passed = [run_section(name, bench) for name in names]
    return 0 if all(passed) else 1


try:
    sys.exit(main())
except RunError as error:
    sys.exit(str(error))
except KeyboardInterrupt:
    sys.exit(130)
except BrokenPipeError:
    sys.exit(141)
