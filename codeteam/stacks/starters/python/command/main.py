import argparse
import json
import sys
from pathlib import Path

DATA_FILE = Path("hives.json")


def load_hives():
    if not DATA_FILE.exists():
        return []
    try:
        return json.loads(DATA_FILE.read_text(encoding="utf-8"))
    except ValueError as error:
        sys.exit(f"error: {DATA_FILE} is not valid JSON: {error}")


def save_hives(hives):
    draft = DATA_FILE.with_suffix(".tmp")
    draft.write_text(json.dumps(hives, indent=2), encoding="utf-8")
    draft.replace(DATA_FILE)


def add_hive(name, frames):
    hives = load_hives()
    if any(hive["name"] == name for hive in hives):
        sys.exit(f"error: {name} already exists")
    hives.append({"name": name, "frames": frames})
    save_hives(hives)
    print(f"Added {name}")


def list_hives():
    for hive in load_hives():
        print(f"{hive['name']}: {hive['frames']} frames")


def main(argv=None):
    parser = argparse.ArgumentParser(description="Keep a register of beehives.")
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("add", help="add a hive")
    add.add_argument("name")
    add.add_argument("frames", type=int)
    commands.add_parser("list", help="show every hive")
    args = parser.parse_args(argv)
    try:
        if args.command == "add":
            add_hive(args.name, args.frames)
        elif args.command == "list":
            list_hives()
    except OSError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
