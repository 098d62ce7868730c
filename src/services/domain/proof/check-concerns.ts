// What a piece of work did to the scripts and settings behind the commands that judge it.
import * as Arr from "effect/Array"
import { posix } from "node:path"
import { definitionsIn, isPackageFile, packageIn, type Reach } from "./reach.ts"
import { significantLines, squashed } from "./test-cases.ts"
import type { KindedFinding, TextChange } from "./test-concerns.ts"

/** Each tool's files, beside those that are named after it. */
const testRunners = {
  jest: null,
  vitest: null,
  mocha: null,
  ava: null,
  karma: null,
  playwright: null,
  pytest: /^(?:sitecustomize|unittest)\.py$/,
  tox: /^noxfile\.py$/,
  nextest: null,
  phpunit: null,
  rspec: null
}

const linters = {
  eslint: null,
  biome: null,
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

/** Whether a command may run tests, given all the text that it reaches. A failing linter shows nothing about them. */
export const runsTests = (text: string) =>
  /\b(?:\w*tests?|spec)\b/.test(text) ||
  Object.keys(testRunners).some((tool) => mentions(text, tool)) ||
  ![
    ...Object.keys(linters),
    "\\w*lint",
    "typecheck",
    "vet",
    "\\w*fmt",
    "black",
    "shellcheck",
    "build",
    "cargo check"
  ].some((tool) => mentions(text, tool))

/** The lines that decide which tests run, in files that mostly hold other things. */
const decisiveLines: ReadonlyArray<readonly [RegExp, RegExp]> = [
  [
    /(?:^|\/)conftest\.py$/,
    /collect_ignore|def pytest_(?:collection|ignore_collect|runtest_|pyfunc_call|sessionfinish|cmdline)|\b_?exit\(/
  ],
  [/(?:^|\/)Cargo\.toml$/, /^(?:(?:auto|doc)?tests?|harness) *= *false|^(?:default-members|required-features) *=/],
  [/(?:^|\/)\.cargo\/config(?:\.toml)?$/, /^(?:runner|test) *=/],
  [/_test\.go$/, /^func TestMain\(|\bm\.Run\(\)|os\.Exit\(0\)/],
  [/(?:^|\/)\.npmrc$/, /script-shell|ignore-scripts|node-options/],
  [/(?:^|\/)vite\.config\.\w+$/, /\b(?:test|include|exclude|passWithNoTests|testNamePattern)\b *:/]
]

const linesOfText = (text: string | null | undefined) => significantLines(text ?? "").map(({ text }) => text)

const sectionsAbout = (text: string | null | undefined, tool: string) =>
  linesOfText(text)
    .join("\n")
    .split(/^(?=\[[\w[])/m)
    .filter((section) => new RegExp(`^\\[+(?:tool[.:])?${tool}\\b`).test(section))
    .map(squashed)

export const checkFindings = (
  changes: ReadonlyArray<TextChange>,
  reach: Reach,
  isTest: (path: string) => boolean
): ReadonlyArray<KindedFinding> => {
  const tools = [
    ...Object.entries(testRunners),
    ...Object.entries(linters).filter(([tool]) => mentions(reach.text, tool))
  ]
  return changes.flatMap(({ path, before, after }) => {
    const name = posix.basename(path)
    const differs = (part: (text: string | null | undefined) => unknown) =>
      JSON.stringify(part(before)) !== JSON.stringify(part(after))
    const isChanged =
      before === undefined || after === undefined || differs((text) => squashed(linesOfText(text).join()))
    const found: Array<string> = []

    const [was, is] = [definitionsIn(path, before), definitionsIn(path, after)]
    for (const script of reach.names.get(path) ?? []) {
      // A new package of a workspace brings its scripts with it.
      if (before === null || was.get(script) === is.get(script)) continue
      found.push(`${script} ${was.has(script) ? `was: ${was.get(script)?.replace(/^:\s*/, "")}` : "is new"}`)
    }
    if (reach.scripts.has(path) && before !== null && isChanged && !isTest(path)) found.push("a check runs this script")

    for (const [tool, others] of tools) {
      const isOwnFile =
        new RegExp(
          `^(?:\\.${tool}(?:rc|ignore)?(?:\\..*)?|${tool}\\.(?:(?:conf|workspace).*|ini|toml|jsonc?|xml.*)|${tool}rc)$`
        ).test(name) || path === `${tool}.py`
      const isShared = /^(?:pyproject\.toml|setup\.cfg)$/.test(name) && differs((text) => sectionsAbout(text, tool))
      const isInPackage =
        isPackageFile(path) &&
        before !== null &&
        differs((text) => packageIn(text)[tool === "eslint" ? "eslintConfig" : tool])
      if (((isOwnFile || others?.test(name)) && isChanged) || isShared || isInPackage)
        found.push(`the settings of ${tool}`)
    }
    for (const [file, decisive] of decisiveLines.filter(([file]) => file.test(path))) {
      const [old, now] = [before, after].map((text) => linesOfText(text).filter((line) => decisive.test(line)))
      found.push(...Arr.difference(now ?? [], old ?? []).slice(0, 1))
    }
    return found.map((text) => ({ kind: "checks_changed" as const, path, text }))
  })
}
