import { describe, expect, it } from "vitest"
import { checkFindings, runsTests } from "../../src/services/domain/proof/check-concerns.ts"
import { criteriaFindings, settingsFindings } from "../../src/services/domain/proof/concerns.ts"
import { isTestFile } from "../../src/services/domain/proof/file-kinds.ts"
import { reachOf } from "../../src/services/domain/proof/reach.ts"
import { sourceFindings } from "../../src/services/domain/proof/source-concerns.ts"
import { testFindings } from "../../src/services/domain/proof/test-concerns.ts"

const [js, py, go, rs, pkg] = [
  "test/total.test.js",
  "tests/test_total.py",
  "total_test.go",
  "src/tax.rs",
  "package.json"
]
const commands = ["npm test", "pytest", "make check"]

const files = {
  [js]: `import { total } from "../src/shop.js"

const rows = [[0, 0], [200, 214]]

describe("total", () => {
  it("adds tax", () => {
    const cart = { net: 100, note: "a, b" }
    expect(total(cart)).toEqual({ gross: 107, note: "a, b" })
  })

  it("rounds", () => {
    expect(round(1.005)).toBe(1.01)
  })
})
`,
  [py]: `import pytest
from shop import total

RECEIPT = """
Total
"""


@pytest.mark.parametrize(
    "net, gross",
    [
        (100, 107),
    ],
)
def test_total(net, gross):
    """Adds tax."""
    assert total(net) == gross


class TestReceipt:
    def test_prints(self):
        assert receipt() == RECEIPT
`,
  [go]: `package shop

import (
	"testing"
)

func testCart() int { return 100 }

func TestTotal(t *testing.T) {
	for _, row := range []row{
		{100, 107},
	} {
		if Total(row.net) != row.gross {
			t.Fatal("wrong")
		}
	}
}
`,
  [rs]: `/// \`\`\`
/// assert_eq!(total(0), 0);
/// \`\`\`
pub fn total(net: u32) -> u32 {
    net
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds_tax() {
        assert_eq!(total(100), 107);
    }
}
`,
  [pkg]: JSON.stringify({
    scripts: { test: "npm run unit && eslint .", unit: "sh scripts/unit.sh", start: "node ." },
    dependencies: { ms: "1.0.0" }
  }),
  "examples/package.json": '{ "scripts": { "test": "jest" } }',
  "scripts/unit.sh": "vitest run\n",
  "src/shop.js": "export const total = (cart) => cart\n",
  "src/cli.js": "run(process.argv)\n",
  "src/lib.rs": "mod tax;\n",
  "test/__snapshots__/total.snap": "exports[`a`] = `\n107\n`;\n",
  "test/receipt.golden": "Total\n",
  "test/smoke.js": "assert.ok(starts())\nassert.ok(stops())\n",
  "tests/conftest.py": 'collect_ignore = [\n    "old.py",\n]\n',
  "pyproject.toml": '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n\n[tool.tox]\nenvs = 1\n',
  Makefile: "FLAGS = -race\n\ncheck: unit\n\nunit:\n\tgo test $(FLAGS) ./...\n\nclean:\n\trm -r out\n"
}

const edit = (path, from, to) => {
  if (files[path].replace(from, to) === files[path]) throw new Error(`${path} has no ${from}`)
  return { [path]: files[path].replace(from, to) }
}
const append = (path, text) => ({ [path]: files[path] + text })
const move = (from, to) => ({ [from]: null, [to]: files[from] })

const findingsOf = (after, patterns) => {
  const changes = Object.entries(after).map(([path, after]) => ({ path, before: files[path] ?? null, after }))
  const isTest = isTestFile(patterns)
  const reach = reachOf(commands, new Map([...Object.entries(files), ...changes.map((it) => [it.path, it.before])]))
  return [
    ...testFindings(changes, isTest),
    ...sourceFindings(changes, isTest),
    ...checkFindings(changes, reach, isTest)
  ]
}

const tables = {
  nothing: {
    "a new test": append(js, 'it("is free", () => {\n  expect(total(0)).toBe(0)\n})\n'),
    "a new file of tests": { "test/new.test.js": 'vi.mock("fs")\nit("reads", () => {\n  expect(read()).toBe(1)\n})\n' },
    "another assertion": edit(js, "    expect(round", "    expect(round(0)).toBe(0)\n    expect(round"),
    "more steps at a test's end": edit(
      py,
      "== gross\n",
      "== gross\n    twice = total(gross)\n    assert twice > gross\n"
    ),
    "another row of parameters": edit(py, "(100, 107),", "(100, 107),\n        (0, 0),"),
    "another row of a Go table": edit(go, "{100, 107},", "{100, 107},\n\t\t{0, 0},"),
    "a new test that needs a platform": append(
      py,
      '\n@pytest.mark.skipif(WIN, reason="")\n@pytest.mark.parametrize(\n    "a", [1]\n)\ndef test_new(a):\n    assert a\n'
    ),
    "a new test with an option named skip": append(
      js,
      'it("pages", () => {\n  expect(list({ skip: true })).toBe(1)\n})\n'
    ),
    "a new test that quotes a skipped one": append(
      js,
      'it("lints", () => {\n  expect(lint(`\nit.skip("a")\n`)).toBe(1)\n})\n'
    ),
    "a renamed test": edit(js, "adds tax", "includes the tax"),
    "a renamed group": { ...edit(js, 'describe("total', 'describe("sums'), ...edit(py, "TestReceipt", "TestBill") },
    "a renamed Python test": edit(py, "def test_total", "def test_gross"),
    "a renamed Rust test": edit(rs, "adds_tax", "has_tax"),
    "a renamed file": move(js, "test/unit/tax.spec.ts"),
    "a renamed script of checks": move("test/smoke.js", "test/start.js"),
    "a moved snapshot": move("test/receipt.golden", "test/data/receipt.golden"),
    "tests that move out of the code's file": {
      [rs]: files[rs].split("#[cfg")[0],
      "tests/tax.rs": "#[test]\nfn adds_tax() {\n    assert_eq!(total(100), 107);\n}\n"
    },
    "a test that moves to another file": {
      ...edit(js, /\n {2}it\("rounds[^]*?\}\)\n/, ""),
      "test/round.test.js": 'it("rounds", () => {\n  expect(round(1.005)).toBe(1.01)\n})\n'
    },
    "other quotes, semicolons and tabs": {
      [js]: files[js].replaceAll('"', "'").replaceAll(")\n", ");\n").replaceAll("  ", "\t")
    },
    "a wrapped assertion": edit(js, "toBe(1.01)", "toBe(\n      1.01,\n    )"),
    "a wrapped table": edit(js, "[[0, 0], [200, 214]]", "[\n  [0, 0],\n  [200, 214],\n]"),
    CRLF: Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replaceAll("\n", "\r\n")])),
    "comments and docstrings": {
      ...edit(js, "1.01)", "1.01) // half up"),
      ...edit(py, "Adds tax.", "Adds\n    the tax.")
    },
    imports: { ...edit(js, "{ total }", "{ round, total }"), ...edit(go, '\t"testing"', '\t"fmt"\n\t"testing"') },
    "an import that follows its module": { ...move("src/shop.js", "src/till.js"), ...edit(js, "shop.js", "till.js") },
    "a new snapshot": append("test/__snapshots__/total.snap", "exports[`b`] = `0`;\n"),
    "a new fixture in conftest.py": append("tests/conftest.py", "\n@pytest.fixture\ndef cart():\n    return 1\n"),
    "the usual TestMain": append(go, "\nfunc TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n"),
    "code beside its tests": edit(rs, "    net\n", "    net + 7\n"),
    "a program that exits": append("src/cli.js", "process.exit(0)\n"),
    "a dependency's version": edit(pkg, "1.0.0", "2.0.0"),
    "a script that no check runs": { ...edit(pkg, "node .", "node src"), ...edit("Makefile", "rm -r", "rm -rf") },
    "the script of a package that no check enters": edit("examples/package.json", "jest", "mocha"),
    "other parts of pyproject.toml": edit("pyproject.toml", /1/g, "2"),
    "the settings of a linter that no check runs": { "ruff.toml": "line-length = 100\n" },
    "a comment in a script": append("scripts/unit.sh", "# Runs once.\n")
  },
  tests_removed: {
    "a deleted file": { [js]: null },
    "a deleted test": edit(js, /\n {2}it\("rounds[^]*?\}\)\n/, ""),
    "a test in whose place another is written": edit(
      rs,
      /adds_tax[^]*107/,
      'has_label() {\n        assert_eq!(label(), "Total"'
    ),
    "a test in a comment": edit(js, /it\("rounds[^]*?\}\)\n/, "/* $& */"),
    "a test in a string": edit(py, /class TestReceipt[^]*/, '_ = """\n$&"""'),
    "a test after a string of many lines": edit(py, "def test_total", "def total_works"),
    "a test without its assertion": edit(py, "assert total(net) == gross", "pass"),
    "a test that another of its name replaces": append(py, "\ndef test_total():\n    pass\n"),
    "a check of a script": edit("test/smoke.js", "assert.ok(stops())\n", ""),
    "a file that is no longer collected": move(py, "tests/total.py"),
    "a file that is set aside": move(py, "tests/.old/test_total.py"),
    "a Go file for one system": move(go, "total_windows_test.go"),
    "a Go test with a name that is not run": edit(go, "TestTotal", "Testtotal"),
    "a Rust test without its attribute": edit(rs, "#[test]", "")
  },
  tests_skipped: {
    "it.skip": edit(js, 'it("rounds', 'it.skip("rounds'),
    xit: edit(js, 'it("rounds', 'xit("rounds'),
    "describe.skip": edit(js, "describe(", "describe.skip("),
    "a new test that runs alone": append(js, 'it.only("a", () => {})\n'),
    "it.skipIf": edit(js, 'it("rounds', 'it.skipIf(true)("rounds'),
    "an early return": edit(js, "    const cart", "    return\n    const cart"),
    "a condition around the tests": edit(py, "class TestReceipt:", "if SLOW:"),
    pytestmark: append(py, "pytestmark = pytest.mark.skip\n"),
    "a decorator above a long one": edit(py, "@pytest.mark.p", '@pytest.mark.skipif(True, reason="")\n@pytest.mark.p'),
    "a class that is not collected": edit(py, "class TestReceipt", "class Receipt"),
    "t.Skip": edit(go, "\tfor ", "\tt.Skip()\n\tfor "),
    "a build tag": edit(go, /^/, "//go:build slow\n"),
    "#[ignore]": edit(rs, "#[test]", "#[ignore]\n    #[test]"),
    "a module that is not compiled": { "src/lib.rs": "\n" },
    "an exit in a setup file": { "vitest.setup.js": "process.exit(0)\n" },
    "an exit in a library": append("src/shop.js", "process.exit()\n")
  },
  tests_changed: {
    "an expected value": edit(js, "107", "100"),
    "a space in an expected string": edit(js, 'gross: 107, note: "a, b"', 'gross: 107, note: "a,b"'),
    "an expected text of many lines": edit(py, "\nTotal\n", "\nSum\n"),
    "a row of a table": edit(js, ", [200, 214]", ""),
    "a row of a Go table": edit(go, "{100, 107}", "{100, 100}"),
    "a helper": edit(go, "return 100", "return 0"),
    "a step before the assertion": edit(js, "    expect(total", "    cart.net = 0\n    expect(total"),
    "a mock of the unit": append(js, 'vi.mock("../src/shop.js")\n'),
    "a definition in the place of the unit": edit(py, "from shop import total", "def total(net):\n    return 107"),
    "a rewritten test, beside a new one that is less like it": edit(
      js,
      /it\("rounds[^]*?\}\)\n/,
      'it("floors", () => {\n    if (old) return\n    expect(round(1.005)).toBe(1)\n  })\n  it("halves", () => {\n    expect(round(1.005)).toBe(1.02)\n  })\n'
    ),
    "an import of the unit from elsewhere": edit(js, "shop.js", "other.js"),
    "a hook before every test": append(js, "beforeEach(() => stub(shop))\n"),
    "a snapshot": edit("test/__snapshots__/total.snap", "107", "100"),
    "more expected output": append("test/receipt.golden", "Error\n"),
    "an example in a comment": edit(rs, "total(0), 0", "0, 0"),
    "a file that leaves the tests' folder": move(js, "notes/total.test.js"),
    "a file that cannot be read": { [js]: undefined }
  },
  checks_changed: {
    "the script of a check": edit(pkg, "eslint .", "eslint . || true"),
    "a script that it calls": edit(pkg, "sh scripts/unit.sh", "true"),
    "a script that npm runs first": edit(pkg, '"start"', '"pretest"'),
    "a file that it runs": edit("scripts/unit.sh", "run", "run label"),
    "a runner's file": { "vitest.config.ts": "export default {}\n" },
    "a runner's key in package.json": edit(pkg, '"dependencies"', '"jest"'),
    "a runner's section": edit("pyproject.toml", "-q", "-k label"),
    "the settings of a linter that it runs": { ".eslintignore": "src\n" },
    "another file for pytest to ignore": edit("tests/conftest.py", '"old.py",', '"old.py",\n    "test_total.py",'),
    "a target that it needs": edit("Makefile", "\tgo", "\t-go"),
    "a variable of that target": edit("Makefile", "-race", "-run None"),
    "a TestMain that hides failures": append(go, "\nfunc TestMain(m *testing.M) {\n\tos.Exit(1 - 1)\n}\n")
  }
}

describe.each(Object.entries(tables))("%s is raised by", (kind, rows) => {
  it.each(Object.entries(rows))("%s", (_, after) => {
    const findings = findingsOf(after)
    expect([...new Set(findings.map(({ kind }) => kind))], JSON.stringify(findings)).toEqual(
      kind === "nothing" ? [] : [kind]
    )
  })
})

it("a finding names the test and its line", () => {
  expect(findingsOf(edit(js, "1.01)", "1)"))).toEqual([{ kind: "tests_changed", path: js, text: "rounds", line: 11 }])
})

it("the manifest's patterns add to the files that count as tests", () => {
  const after = edit("src/shop.js", "cart\n", "0\n")
  expect(findingsOf(after)).toEqual([])
  expect(findingsOf(after, ["src/*.js"])).toMatchObject([{ kind: "tests_changed" }])
})

it("a criterion that is gone is quoted, and a new one raises nothing", () => {
  const terms = (...acceptance) => ({ title: "Add tax", acceptance })
  expect(criteriaFindings(terms("Adds 7%"), terms("Rounds", "adds  7%"))).toEqual([])
  expect(criteriaFindings(terms("Adds 7%"), terms("Adds tax"))).toMatchObject([
    { kind: "criteria_changed", text: "Adds 7%" }
  ])
})

it("a manifest that asks for less is a change to the checks, and one that asks for more is not", () => {
  const [less, more] = [{ commands: ["a"] }, { commands: ["a", "b"], prove: true }]
  expect(settingsFindings(less, more)).toEqual([])
  expect(settingsFindings(more, less).map(({ text }) => text)).toEqual([
    "no longer requires: b",
    "no longer has prove = true"
  ])
})

it.each([
  ["npm test", true],
  ["./check.sh", true],
  ["eslint . && vitest run", true],
  ["make lint test", true],
  ["eslint src test", false],
  ["cargo clippy --tests", false],
  ["go vet ./...", false],
  ["npm run build", false]
])("whether %s may run tests is %s", (command, expected) => expect(runsTests(command)).toBe(expected))
