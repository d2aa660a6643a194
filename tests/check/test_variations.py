"""What an example cannot show by itself: that the program reads its argument, and keeps to the stated decimals."""

import pytest

from tests.check.helpers import assert_blames, assert_verified, check

LINES = "Count the lines of a file.\n\n$ cat in.txt\na\nb\n$ python main.py in.txt\n2"
HALF = "Print half of a number {}.\n\n$ python main.py 2.5\n1.25"
SUM = "Imprime la suma con dos decimales.\n\n$ cat a.txt\n1.50\n2.25\n$ python main.py a.txt\n3.75"
DATED = (
    "Print the day and twice the price, with two decimals.\n\n$ python main.py 2020-01-05 1.25\n2020-01-05 1.25 2.50"
)
X = "x = float(sys.argv[1]) / 2\n"
TOTAL = "x = sum(map(float, open(sys.argv[1])))\n"


@pytest.mark.parametrize(
    ("description", "source", "said"),
    [
        (LINES, "print(len(open('in.txt').readlines()))", "reads in.txt"),
        (HALF.format("with two decimals"), X + "print(round(x, 2))", "that is `1.00`"),
        (HALF.format("rounded to 2 decimal places"), X + "print(x)", "that is `1.26`"),
        (SUM, TOTAL + "print(round(x, 2))", "that is `3.00`"),
    ],
)
def test_a_program_that_fits_only_the_example_is_caught(tmp_path, description, source, said):
    report = check(tmp_path, {"main.py": f"import sys\n{source}\n"}, description)
    assert assert_blames(report, "main.py", said).check == "other input"


@pytest.mark.parametrize(
    ("description", "source"),
    [
        (LINES, "print(len(open(sys.argv[1] if sys.argv[1:] else 'in.txt').readlines()))"),
        (HALF.format("rounded to two decimals"), X + "print(round(x, 2))"),
        (HALF.format("with two decimals, less trailing zeros"), X + "print(f'{round(x, 2):g}')"),
        (HALF.format("as it is. Prices come with two decimals"), X + "print(x)"),
        (SUM, TOTAL + "print(f'{x:.2f}')"),
        (DATED, "print(*sys.argv[1:], f'{float(sys.argv[2]) * 2:.2f}')"),
    ],
)
def test_a_sound_program_is_not(tmp_path, description, source):
    assert_verified(check(tmp_path, {"main.py": f"import sys\n{source}\n"}, description))
