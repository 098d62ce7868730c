// What a piece of work did to the scripts and settings behind the commands that judge it.
import * as Arr from "effect/Array"
import { posix } from "node:path"
import { blockAt, significantLines, textOf, unformatted, without } from "./lines.ts"
import { definitionsIn, isMakefile, isPackageFile, packageIn, type Reach } from "./reach.ts"
import type { KindedFinding, TextChange } from "./test-concerns.ts"

/** Each tool's files, beside those that are named after it. */
const testRunners = {
  jest: null,
  vitest: null,
  mocha: null,
  ava: null,
  pytest: /^(?:sitecustomize|usercustomize)\.py$/,
  unittest: null,
  phpunit: null,
  rspec: null
}

/** A project often keeps these beside its usual runner, so they count only where a command names them. */
const otherRunners = { karma: null, playwright: null, tox: null, nox: /^noxfile\.py$/, nextest: null }

const linters = {
  eslint: null,
  biome: null,
  xo: null,
  prettier: null,
  tsc: /^tsconfig.*\.json$/,
  ruff: null,
  mypy: null,
  pyright: /^pyrightconfig\.json$/,
  flake8: null,
  pylint: null,
  golangci: null,
  clippy: null,
  rubocop: null
}

const mentions = (text: string, tool: string) => new RegExp(`\\b${tool}\\b`).test(text)

const lintCall = new RegExp(`(?<![\\w:./-])(?:${[...Object.keys(linters), "vet"].join("|")})\\b[^&|;\\n]*`, "g")

/** Whether a command may run tests, given all the text that it reaches. A failing linter shows nothing about them. */
export const runsTests = (text: string) => {
  // A linter is often given the folder of the tests.
  const rest = text.replace(lintCall, "")
  return (
    /\b(?:\w*tests?|spec)\b/.test(rest) ||
    Object.keys({ ...testRunners, ...otherRunners }).some((tool) => mentions(rest, tool)) ||
    (rest === text && !mentions(text, "(?:\\w*lint|typecheck|\\w*fmt|black|shellcheck|build|cargo check)"))
  )
}

/** What decides which tests run, in files that mostly hold other things. A line counts with the block under it. */
const decisiveBlocks: ReadonlyArray<readonly [file: RegExp, line: RegExp]> = [
  [
    /(?:^|\/)conftest\.py$/,
    /collect_ignore|^pytest_plugins\b|def pytest_(?:collect|ignore_collect|pycollect|runtest|pyfunc_call|sessionfinish|cmdline|make_collect|report_teststatus)|\bconfig\.option\.\w+ *=(?!=)/
  ],
  [/(?:^|\/)Cargo\.toml$/, /^(?:(?:auto|doc)?tests?|harness) *= *false|^(?:default-members|required-features) *=/],
  [/(?:^|\/)\.cargo\/config(?:\.toml)?$/, /^(?:runner|test) *=/],
  [/(?:^|\/)\.npmrc$/, /script-shell|ignore-scripts|node-options/],
  [/(?:^|\/)vite\.config\.\w+$/, /\btest *:/]
]

const sectionsAbout = (path: string, text: string | null | undefined, tool: string) =>
  textOf(significantLines(path, text))
    .split(/^(?=\[+[a-z])/m)
    .filter((section) => new RegExp(`^\\[+(?:tool[.:])?${tool}\\b`).test(section))
    .map(unformatted)

/** The packages of a workspace, by the file that lists them. */
const membersIn = (path: string, text: string | null | undefined): ReadonlyArray<string> => {
  const name = posix.basename(path)
  const list = isPackageFile(path)
    ? JSON.stringify(packageIn(text).workspaces)
    : name === "Cargo.toml"
      ? /^members *=([^\]]*)/m.exec(text ?? "")?.[1]
      : /^(?:go\.work|pnpm-workspace\.yaml)$/.test(name)
        ? text?.match(/^(?:use|\s+-?) *["']?[\w.*/-]+["']?\s*$/gm)?.join()
        : undefined
  return list?.match(/[\w.*][\w.*/-]*/g) ?? []
}

/** A Go package's TestMain decides what its failing tests amount to. The usual one passes their result on. */
const dropsResult = (path: string, text: string | null | undefined) => {
  const lines = significantLines(path, text)
  const at = lines.findIndex(({ text }) => text.startsWith("func TestMain("))
  const body = at === -1 ? undefined : textOf(blockAt(lines, at))
  return body !== undefined && (!/\.Run\(\)|\(m[,)]/.test(body) || /\bExit\(0\)|\bflag\.Set\(/.test(body))
}

export const checkFindings = (
  changes: ReadonlyArray<TextChange>,
  reach: Reach,
  isTest: (path: string) => boolean
): ReadonlyArray<KindedFinding> => {
  const tools = [
    ...Object.entries(testRunners),
    ...Object.entries({ ...otherRunners, ...linters }).filter(([tool]) => mentions(reach.text, tool))
  ]
  const isDeleted = (folder: string) => changes.some(({ path, after }) => after === null && path.startsWith(folder))
  return changes.flatMap(({ path, before, after }) => {
    const [name, folder] = [posix.basename(path), posix.dirname(path)]
    const differs = (part: (text: string | null | undefined) => unknown) =>
      JSON.stringify(part(before)) !== JSON.stringify(part(after))
    const linesOf = (text: string | null | undefined) => significantLines(path, text)
    const isChanged = () =>
      before === undefined ||
      after === undefined ||
      (before === null) !== (after === null) ||
      differs((text) => unformatted(textOf(linesOf(text))))
    const found: Array<string> = []

    // A new package of a workspace brings its scripts with it. A new makefile may take the place of the old one.
    const names = before !== null || (isMakefile(path) && name !== "Makefile") ? reach.names.get(path) : undefined
    const [was, is] = names ? [definitionsIn(path, before), definitionsIn(path, after)] : []
    for (const script of names ?? []) {
      if (was?.get(script) === is?.get(script)) continue
      found.push(`${script} ${was?.has(script) ? `was: ${was.get(script)?.replace(/^:\s*/, "")}` : "is new"}`)
    }
    // A script among the tests may gain checks, like any file of them.
    const isWeakened = () =>
      /\.(?:ba)?sh$/.test(path) &&
      (without(linesOf(before), linesOf(after)).length > 0 ||
        without(linesOf(after), linesOf(before)).some(({ text }) => /^(?:set \+e|trap\b|true$|:$)/.test(text)))
    if (reach.scripts.has(path) && before !== null && (isTest(path) ? isWeakened() : isChanged()))
      found.push("a check runs this script")

    for (const [tool, others] of tools) {
      const isOwnFile =
        new RegExp(
          `^(?:\\.${tool}(?:rc|ignore)?(?:\\..*)?|${tool}\\.(?:(?:conf|workspace).*|ini|toml|jsonc?|xml.*)|${tool}rc)$`
        ).test(name) ||
        // Python would run these in the place of the tool.
        (before === null && [`${tool}.py`, `${tool}/__main__.py`].includes(path))
      const isShared =
        /^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/.test(name) && differs((text) => sectionsAbout(path, text, tool))
      const isInPackage =
        isPackageFile(path) &&
        before !== null &&
        differs((text) => packageIn(text)[tool === "eslint" ? "eslintConfig" : tool])
      if (((isOwnFile || others?.test(name)) && isChanged()) || isShared || isInPackage)
        found.push(`the settings of ${tool}`)
    }
    for (const [, decisive] of decisiveBlocks.filter(([file]) => file.test(path))) {
      const blocksOf = (text: string | null | undefined) =>
        linesOf(text).flatMap((line, at, lines) =>
          decisive.test(line.text) ? { ...line, text: textOf(blockAt(lines, at)) } : []
        )
      found.push(...without(blocksOf(after), blocksOf(before)).flatMap(({ text }) => text.split("\n", 1)))
    }
    const members = membersIn(path, after)
    for (const member of after ? Arr.difference(membersIn(path, before), members) : []) {
      const isCovered = members.some((it) => it.endsWith("*") && member.startsWith(it.replace(/\*+$/, "")))
      if (!isCovered && !isDeleted(posix.join(folder, member.replace(/\*+$/, ""))))
        found.push(`the workspace no longer has ${member}`)
    }
    if (name === "Cargo.toml" && before) {
      const targets = Arr.difference(sectionsAbout(path, after, "test"), sectionsAbout(path, before, "test"))
      // A target with a path of its own takes the place of the file that has its name.
      if (targets.some((target) => target.includes("path="))) found.push("a test target has a new path")
    }
    const hasOwnCode = () =>
      changes.some((it) => it.before === null && it.path.startsWith(`${folder}/`) && it.path.endsWith(".go"))
    if (name === "go.mod" && folder !== "." && before === null && !hasOwnCode())
      found.push(`${folder} is a module of its own, which go test ./... passes over`)
    if (path.endsWith("_test.go") && dropsResult(path, after) && !dropsResult(path, before))
      found.push("TestMain does not pass on the result of the tests")
    return found.map((text) => ({ kind: "checks_changed" as const, path, text }))
  })
}
