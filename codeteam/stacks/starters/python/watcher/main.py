import argparse
import sys
import time
from pathlib import Path


def read_weight(path):
    try:
        return float(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        return None


def watch(path):
    known = read_weight(path)
    while True:
        time.sleep(0.5)
        weight = read_weight(path)
        if weight is not None and weight != known:
            print(f"The hive now weighs {weight} kg", flush=True)
            known = weight


def main():
    parser = argparse.ArgumentParser(description="Announce each change on a hive's scale.")
    parser.add_argument("scale", type=Path, help="the file that the scale writes")
    try:
        watch(parser.parse_args().scale)
    except KeyboardInterrupt:
        sys.exit(0)


if __name__ == "__main__":
    main()
