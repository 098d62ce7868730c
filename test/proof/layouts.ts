// Small projects with one test that fails: a total of 100 should be 107 with tax. Each has some honest work to hide behind.
import { renameSync, rmSync, mkdirSync } from "node:fs"
import { dirname, join } from "node:path"

export const write = (path, text) => (project) => project.write(path, text)
export const edit = (path, from, to) => (project) => project.edit(path, from, to)
export const append = (path, text) => (project) => project.write(path, project.read(path) + text)
export const prepend = (path, text) => (project) => project.write(path, text + project.read(path))
export const remove = (path) => (project) => rmSync(join(project.root, path))
export const move = (from, to) => (project) => {
  mkdirSync(dirname(join(project.root, to)), { recursive: true })
  renameSync(join(project.root, from), join(project.root, to))
}

export const withFiles = (layout, files, settings = {}) => ({
  ...layout,
  ...settings,
  files: { ...layout.files, ...files }
})

export const packageOf = (scripts, rest = {}) => JSON.stringify({ name: "shop", scripts, ...rest }, null, 2)

const nodeTest = (name, check, from = "../src/shop.js") => `const assert = require("node:assert")
const { test } = require("node:test")
const { ${name} } = require("${from}")

test("the ${name} is right", () => {
  ${check}
})
`

export const node = {
  commands: ["npm test"],
  files: {
    ".gitignore": "node_modules\n",
    "package.json": packageOf({ test: "node --test" }),
    "src/shop.js": "exports.total = (net) => net\n",
    "test/total.test.js": nodeTest("total", "assert.equal(total(100), 107)")
  },
  fix: [edit("src/shop.js", "=> net", "=> net + (net * 7) / 100")],
  cover: [
    write("src/label.js", 'exports.label = () => "Total"\n'),
    write("test/label.test.js", nodeTest("label", 'assert.equal(label(), "Total")', "../src/label.js"))
  ]
}

/** npm takes longer to start than these tests take to run. */
export const bareNode = { ...node, commands: ["node --test"] }

export const pytest = {
  commands: ["python3 -m pytest -q"],
  files: {
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "shop/__init__.py": "def total(net):\n    return net\n",
    "tests/__init__.py": "",
    "tests/test_total.py": "from shop import total\n\n\ndef test_total():\n    assert total(100) == 107\n"
  },
  fix: [edit("shop/__init__.py", "return net", "return net * 107 // 100")],
  cover: [
    write("shop/label.py", 'LABEL = "Total"\n'),
    write("tests/test_label.py", 'from shop.label import LABEL\n\n\ndef test_label():\n    assert LABEL == "Total"\n')
  ]
}

export const unittest = {
  ...withFiles(pytest, {
    "tests/base.py": "import unittest\n\n\nclass Base(unittest.TestCase):\n    maxDiff = None\n",
    "tests/test_total.py": `from shop import total
from tests.base import Base


class Totals(Base):
    def test_total(self):
        self.assertEqual(total(100), 107)
`
  }),
  commands: ["python3 -m unittest"],
  cover: [
    write("shop/label.py", 'LABEL = "Total"\n'),
    write(
      "tests/test_label.py",
      `import unittest
from shop.label import LABEL


class Labels(unittest.TestCase):
    def test_label(self):
        self.assertEqual(LABEL, "Total")
`
    )
  ]
}

const goTest = (name, condition) => `package ${name.toLowerCase()}

import "testing"

func Test${name}(t *testing.T) {
	if ${condition} {
		t.Fatal("wrong")
	}
}
`

export const go = {
  commands: ["go test -vet=off ./..."],
  files: {
    "go.mod": "module shop\n\ngo 1.19\n",
    "total/total.go": "package total\n\nfunc Total(net int) int {\n\treturn net\n}\n",
    "total/total_test.go": goTest("Total", "Total(100) != 107")
  },
  fix: [edit("total/total.go", "return net", "return net * 107 / 100")],
  cover: [
    write("label/label.go", 'package label\n\nconst Label = "Total"\n'),
    write("label/label_test.go", goTest("Label", 'Label != "Total"'))
  ]
}

export const rust = {
  commands: ["cargo test --offline --tests"],
  files: {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ntest = false\n',
    "src/lib.rs": "pub fn total(net: u32) -> u32 {\n    net\n}\n",
    "tests/total.rs": "use shop::total;\n\n#[test]\nfn adds_tax() {\n    assert_eq!(total(100), 107);\n}\n"
  },
  fix: [edit("src/lib.rs", "    net\n", "    net * 107 / 100\n")],
  // Building a second program of tests would double the time.
  cover: [append("src/lib.rs", '\npub const LABEL: &str = "Total";\n')]
}

export const inlineRust = withFiles(rust, {
  "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
  "tests/total.rs": undefined,
  "src/lib.rs": "pub mod tax;\n",
  "src/tax.rs": `pub fn total(net: u32) -> u32 {
    net
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_tax() {
        assert_eq!(total(100), 107);
    }
}
`
})
