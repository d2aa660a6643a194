import argparse
import sys

import store


def add_hive(name, frames):
    if store.frames_of(name) is not None:
        print(f"{name} already exists")
        return 1
    store.save_hive(name, frames)
    print(f"Added {name}")
    return 0


def resize_hive(name, frames):
    if store.frames_of(name) is None:
        print(f"There is no {name}")
        return 1
    store.save_hive(name, frames)
    print(f"Resized {name}")
    return 0


def list_hives():
    for name, frames in store.all_hives():
        print(f"{name}: {frames} frames")
    return 0


def main(argv=None):
    parser = argparse.ArgumentParser(description="Keep a register of beehives.")
    commands = parser.add_subparsers(dest="command", required=True)
    for word in ("add", "resize"):
        command = commands.add_parser(word)
        command.add_argument("name")
        command.add_argument("frames", type=int)
    commands.add_parser("list")
    args = parser.parse_args(argv)
    if args.command == "add":
        return add_hive(args.name, args.frames)
    if args.command == "resize":
        return resize_hive(args.name, args.frames)
    return list_hives()


if __name__ == "__main__":
    sys.exit(main())
