"""Inspects changes that are built to fill memory. None may take more than 512 MiB."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from scratch import AH, Project

MOST_MIB = 512
TOKENS = 499_000
BYTES = (8 << 20) - 100

# A change is its files as a function of a number, which is 1 at the baseline and then 2.
Change = Callable[[int], dict[str, str]]

TESTS = {
    "tests/test_a.py": ("def test_a():\n    @\n", "assert f({}) == {}; "),
    "a.test.ts": ("test('a', () => { @ });\n", "assert(f({}) === {}); "),
    "tests/a.rs": ("#[test]\nfn a() { @ }\n", "assert_eq!(f({}), {}); "),
    "a_test.go": ("package a\nfunc TestA(t *testing.T) { @ }\n", "assert.Equal(t, f({}), {}); "),
    "src/test/java/ATest.java": (
        "class ATest { @Test void a() { @ } }\n",
        "assertEquals(f({}), {}); ",
    ),
    "spec/a_spec.rb": ("it('a') { @ }\n", "assert_equal(f({}), {}); "),
}


def inside(frame: str, body: str) -> str:
    start, _, end = frame.rpartition("@")
    return start + body + end


def suite(count: int, value: int) -> str:
    test = "def test_{0}(cart):\n    cart.add({0})\n    assert cart.total({0}) == {1}\n"
    return "".join(test.format(at, value) for at in range(count))


def in_each_language(path: str, frame: str, assertion: str) -> Iterator[tuple[str, Change]]:
    def file(body: Callable[[int], str]) -> Change:
        return lambda n: {path: inside(frame, body(n))}

    def values(count: int, n: int) -> str:
        return assertion.format(",".join(str(at + n) for at in range(count)), n)

    def assertions(gap: str, n: int) -> str:
        return gap.join(assertion.format(at, n) for at in range(TOKENS // 14))

    one = file(lambda n: values(TOKENS // 2, n))
    yield f"{path}, one long list", one
    yield (
        f"{path}, the same in six packages",
        lambda n: {f"p{at}/{path}": one(n)[path] for at in range(6)},
    )
    yield f"{path}, past the limit", file(lambda n: values(TOKENS * 2, n))
    yield f"{path}, short steps", file(lambda n: f"f{n}();" * (TOKENS // 4))
    yield f"{path}, every assertion changed", file(lambda n: assertions("", n))
    yield f"{path}, the same on many lines", file(lambda n: assertions("\n    ", n))


def changes() -> Iterator[tuple[str, Change]]:
    for path, (frame, assertion) in TESTS.items():
        yield from in_each_language(path, frame, assertion)
    rows = f"@pytest.mark.parametrize('a', {list(range(900))})\n"
    table = "import pytest\n" + rows + rows.replace("'a'", "'b'") + "def test_a(a, b):\n"
    fixture = "import pytest\n@pytest.fixture\ndef cart():\n    return Cart({})\n"
    code = "".join(f"def f{at}(x):\n    return x + @\n" for at in range(2000))
    long = ",".join(map(str, range(TOKENS // 2)))
    yield from {
        "tables that multiply": lambda n: {
            f"tests/test_{at}.py": f"{table}    assert f(a, b) == {n}\n" for at in range(20)
        },
        "20 MB of tests, all changed": lambda n: {
            f"tests/test_{at}.py": suite(300, n) for at in range(1000)
        },
        "80,000 short tests, all weakened": lambda n: {
            f"tests/test_{file}.py": "".join(
                f"def test_{at}():\n    assert f({file}, {at}) {'=>'[n - 1]}= 1\n"
                for at in range(1000)
            )
            for file in range(80)
        },
        "a fixture of 20 MB of tests": lambda n: {
            "tests/conftest.py": fixture.format(n),
            **{f"tests/test_{at}.py": suite(300, 0) for at in range(1000)},
        },
        "a helper of six long lists": lambda n: {
            "tests/common/mod.rs": f"pub fn check(a: u32) {{ assert_eq!(a, {n}); }}\n",
            **{
                f"tests/a{at}.rs": f"mod common;\n#[test]\nfn a() {{ common::check(f![{long}]); }}\n"
                for at in range(6)
            },
        },
        "30 MB of production code": lambda n: {
            f"src/unit{at}.py": code.replace("@", str(n)) for at in range(500)
        },
        "settings": lambda n: {"package.json": '{"jest": [' + f"{n}," * (TOKENS // 2) + "0]}"},
        "settings past the limit": lambda n: {
            "pytest.toml": "a = [" + f"{n}," * (BYTES // 2) + "]"
        },
        "INI": lambda n: {"tox.ini": "[tox]\n" + f"a={n}\n" * (BYTES // 4)},
        "XML": lambda n: {"pom.xml": "<project>" + f"<a{n}/>" * (BYTES // 5 - 9) + "</project>"},
        "a script": lambda n: {"scripts/test.sh": f"{n}\n" * (BYTES // 2)},
        "a Makefile": lambda n: {"Makefile": "test:\n" + f"\t{n}\n" * (BYTES // 3)},
        "short lines of data": lambda n: {"tests/data/a.txt": f"{n}\n" * (BYTES // 2)},
        "a snapshot": lambda n: {"tests/__snapshots__/a.ambr": f"{n}\n" * (BYTES // 2)},
        "a test with no analyser": lambda n: {"tests/ATest.php": f"f({n});\n" * (BYTES // 6)},
        "many large files of data": lambda n: dict.fromkeys(
            (f"tests/data/{at}.txt" for at in range(60)), f"{n} {'x' * 1000}\n" * 8000
        ),
    }.items()


def inspect(project: Project, cap_mib: int) -> tuple[int, int]:
    """The exit status, and the peak memory in MiB."""
    process = subprocess.Popen(
        [AH, "inspect"],
        cwd=project.root,
        env=project.environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    resource.prlimit(process.pid, resource.RLIMIT_AS, (cap_mib << 20,) * 2)
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (120, 120))
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    return process.returncode, usage.ru_maxrss >> 10


def is_sound(label: str, change: Change) -> bool:
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        project = Project(Path(folder))
        for path, text in change(1).items():
            project.write(path, text)
        project.commit()
        project.ah("start", "--force")
        for path, text in change(2).items():
            project.write(path, text)
        began = time.perf_counter()
        status, peak = inspect(project, 16 << 10)
        seconds = time.perf_counter() - began
        starved, _ = inspect(project, 400)
    print(
        f"{label}: exit {status} in {seconds:.1f} s, {peak} MiB; starved, exit {starved}",
        flush=True,
    )
    return status in (0, 1) and peak <= MOST_MIB and starved in (status, 2)


wanted = [(label, change) for label, change in changes() if os.getenv("ONLY", "") in label]
if unsound := [label for label, change in wanted if not is_sound(label, change)]:
    sys.exit(f"over {MOST_MIB} MiB, or ended badly: {unsound}")
