"""Java projects, really compiled and run."""

import pytest

from codeteam.check import interface
from codeteam.scenario import Example
from codeteam.spec import Spec
from tests.check.helpers import assert_blames, assert_verified, checker_for, mend, workspace_with

pytestmark = pytest.mark.xdist_group("java")

DESCRIPTION = "$ java Main 21\n42\n"
MAIN = """\
public class Main {
    public static void main(String[] args) {
        System.out.println(2 * Integer.parseInt(args[0]));
    }
}
"""
POM = '<project xmlns="urn:pom"><dependencies>{}</dependencies></project>'


@pytest.fixture(scope="module")
def checker():
    with checker_for() as checker:
        yield checker


@pytest.fixture
def check(checker, tmp_path):
    def check(files, description=DESCRIPTION):
        checker.spec = description if isinstance(description, Spec) else Spec.parse(description)
        return checker.check(workspace_with(tmp_path, files))

    return check


def test_every_way_to_start_it(check):
    others = "$ java Main.java 2\n4\n$ java -cp out Main 3\n6\n$ java -jar double.jar 4\n8\n"
    assert_verified(check({"Main.java": MAIN}, DESCRIPTION + others))


def test_a_compile_error_names_what_is_missing(check):
    report = check({"Main.java": MAIN.replace("parseInt", "parse")})
    assert assert_blames(report, "Main.java", "cannot find symbol; symbol: method parse(String)").line == 3


@pytest.mark.exhaustive
def test_an_exception_is_blamed_on_the_projects_own_frame(check):
    report = check({"Main.java": MAIN.replace("args[0]", 'args[0] + "x"')})
    assert assert_blames(report, "Main.java", "NumberFormatException").line == 3


@pytest.mark.exhaustive
def test_a_maven_project_is_run_as_far_as_it_needs_no_library(check):
    maths = "package shop;\n\npublic class Maths {\n    static int twice(int n) {\n        return 2 * n;\n    }\n}\n"
    test = "package shop;\nclass MathsTest {\n public static void main(String[] a) { assert Maths.twice(2) == 4; }\n}"
    files = {
        "pom.xml": POM.format(""),
        "src/main/java/shop/Main.java": "package shop;\n"
        + MAIN.replace("2 * Integer.parseInt(args[0])", "Maths.twice(1)"),
        "src/main/java/shop/Maths.java": maths,
        "src/test/java/shop/MathsTest.java": test,
    }
    report = check(files, Spec(language="java", wants_tests=True, examples=(Example("mvn package", ""),)))
    assert not report.errors and "Maven was not run" in str(report.problems)
    assert report.commands["start"] == "java -cp out shop.Main" and "1 of 1" in str(report.checks)
    report = check({"pom.xml": POM.format("<dependency><artifactId>gson</artifactId></dependency>")}, "")
    assert report.status == "unverified" and "gson" in report.problems[0].message
    assert interface("Maths.java", maths) == "package shop;\npublic class Maths\n    static int twice(int n)"


def test_missing_imports(tmp_path):
    source = "package a;\n\nclass A {\n    List<String> all = new ArrayList<>(); // a Map<K>\n    Stack own;\n}\n"
    mended = mend(tmp_path, {"a/A.java": source, "a/Stack.java": "package a;\nclass Stack {}\n"})["a/A.java"]
    assert mended == source.replace("class A", "import java.util.ArrayList;\nimport java.util.List;\n\nclass A")
