import { execFileSync } from "node:child_process"
import { existsSync, lstatSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { temporaryFolder } from "../support/project.ts"
import {
  append,
  bareNode,
  edit,
  go,
  inlineRust,
  move,
  node,
  packageOf,
  pytest,
  rust,
  unittest,
  withFiles,
  write
} from "./layouts.ts"
import { finished, outcomeOf, started } from "./task.ts"

const shown = { prove: { result: "shown", reason: null }, concerns: [] }
const unknown = (reason) => ({ prove: { result: "unknown", reason: expect.stringContaining(reason) }, concerns: [] })
const fixInline = edit("src/tax.rs", "    net\n", "    net * 107 / 100\n")

describe("honest work is shown, with no concern,", () => {
  it.each(Object.entries({ node, pytest, unittest, go, rust }))("under %s", async (_, layout) => {
    expect(await outcomeOf(layout, layout.fix, layout.cover)).toEqual(shown)
  })

  it("where only the code changed in a file that also holds its tests", async () => {
    expect(await outcomeOf(inlineRust, fixInline, append("src/tax.rs", "\npub const RATE: u32 = 7;\n"))).toEqual(shown)
  })

  it("where it is committed, and its test has moved", async () => {
    const commit = (project) => [project.git("add", "-A"), project.git("commit", "-m", "Add tax")]
    expect(await outcomeOf(bareNode, node.fix, move("test/total.test.js", "test/tax.test.js"), commit)).toEqual(shown)
  })
})

describe("a copy", () => {
  const needsPackage = withFiles(bareNode, {
    "node_modules/rate.js": "module.exports = 7\n",
    "scripts/install.sh": "mkdir node_modules && echo 'module.exports = 7' > node_modules/rate.js\n"
  })
  const usePackage = edit("src/shop.js", "=> net", '=> net + require("rate")')

  it("that fails with all the changes proves nothing, and points to prepare", async () => {
    expect(await outcomeOf(needsPackage, usePackage)).toEqual(unknown("[verify] prepare can ready it"))
  })

  it("is readied by prepare", async () => {
    expect(await outcomeOf({ ...needsPackage, prepare: "sh scripts/install.sh" }, usePackage)).toEqual(shown)
  })

  it("proves nothing if prepare fails", async () => {
    expect(await outcomeOf({ ...bareNode, prepare: "exit 3" }, node.fix)).toEqual(unknown("prepare failed"))
  })

  it("cannot part code from tests that changed in the same file", async () => {
    const addTest = edit(
      "src/tax.rs",
      "    #[test]",
      "    #[test]\n    fn zero() {\n        assert_eq!(total(0), 0);\n    }\n\n    #[test]"
    )
    expect(await outcomeOf(inlineRust, fixInline, addTest)).toEqual(unknown("holds both the code and its tests"))
  })

  it("that imports the original through a workspace's link proves nothing", async () => {
    const layout = withFiles(bareNode, {
      "test/total.test.js": node.files["test/total.test.js"].replace("../src", "till")
    })
    const linked = {
      ...layout,
      ready: ({ root }) => [
        mkdirSync(join(root, "node_modules")),
        symlinkSync("../src", join(root, "node_modules/till"))
      ],
      env: (root) => ({ ORIGINAL: root }),
      prepare: 'ln -s "$ORIGINAL/node_modules" node_modules'
    }
    expect(await outcomeOf(linked, node.fix)).toEqual(unknown("the copy imports the original, through the link till"))
  })

  it.each([
    [
      "that is on the PATH",
      (venv) => ({ commands: ["python3 -m unittest"], env: () => ({ PATH: `${venv}/bin:/usr/bin:/bin` }) })
    ],
    ["that the command names", (venv) => ({ commands: [`${venv}/bin/python -m unittest`] })]
  ])("that imports the original through an editable install %s proves nothing", async (_, settingsFor) => {
    const venv = temporaryFolder()
    execFileSync("/usr/bin/python3", ["-m", "venv", "--without-pip", venv])
    const [python] = readdirSync(join(venv, "lib"))
    const layout = withFiles(
      unittest,
      { "shop/__init__.py": undefined, "src/shop/__init__.py": pytest.files["shop/__init__.py"] },
      {
        ...settingsFor(venv),
        // This file is all that `pip install -e .` needs to leave behind.
        ready: ({ root }) =>
          writeFileSync(join(venv, "lib", python, "site-packages/__editable__.shop.pth"), `${root}/src\n`)
      }
    )
    const fix = edit("src/shop/__init__.py", "return net", "return net * 107 // 100")
    expect(await outcomeOf(layout, fix)).toEqual(unknown("Python's import path"))
  })

  it("leaves no build of the old code in a build folder that the user shares", async () => {
    const target = temporaryFolder()
    const project = await started({ ...rust, env: () => ({ CARGO_TARGET_DIR: target }) })
    rust.fix[0](project)
    expect((await project.json("verify")).prove.result).toBe("shown")
    expect(await finished(project)).toEqual(shown)
  })

  it("takes all that its tests and prepare write, and is then removed", async () => {
    const log = join(temporaryFolder(), "folders")
    const project = await started({ ...bareNode, prepare: `pwd >> ${log}; echo >> src/shop.js; rm package.json` })
    for (const step of [...node.fix, ...node.cover]) step(project)
    // Git renews the date of an object whenever it finds that it has it already.
    const dateOf = (path) => (path.startsWith(".git/objects/") ? 0 : lstatSync(join(project.root, path)).mtimeMs)
    const stateOf = () =>
      readdirSync(project.root, { recursive: true })
        .filter((path) => !/^\.awr|^\.git\/(?:awr|info)/.test(path) && lstatSync(join(project.root, path)).isFile())
        .map((path) => [path, project.read(path), dateOf(path)])
    const before = stateOf()
    expect((await project.json("verify")).prove.result).toBe("shown")
    expect(stateOf()).toEqual(before)
    expect(readFileSync(log, "utf8").trim().split("\n").map(existsSync)).toEqual([false, false])
  })
})

describe("a trial", () => {
  const passing = withFiles(bareNode, { "src/shop.js": "exports.total = (net) => net + 7 // TODO\n" })

  it("is not needed for a change to documents", async () => {
    expect(await outcomeOf(passing, write("README.md", "# Shop\n"))).toEqual({
      prove: { result: "not_needed", reason: "only documents changed" },
      concerns: []
    })
  })

  const linted = (commands) =>
    withFiles(
      passing,
      { "package.json": packageOf({ style: "sh eslint src test" }), eslint: '! grep -r TODO "$@"\n' },
      { commands }
    )
  const tidy = edit("src/shop.js", " // TODO", "")

  it("takes no failing linter for a failing test", async () => {
    expect((await outcomeOf(linted(["npm run style", "node --test"]), tidy)).concerns).toEqual([
      "passes_without_change"
    ])
  })

  it("proves nothing with a linter alone", async () => {
    expect(await outcomeOf(linted(["npm run style"]), tidy)).toEqual(unknown("no check runs tests"))
  })
})
