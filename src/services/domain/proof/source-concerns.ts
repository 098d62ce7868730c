// The ways in which code outside the tests can stop them. Undoing such a change fails the tests, as a real one does.
import { posix } from "node:path"
import { isCode } from "./file-kinds.ts"
import { significantLines, without, type Line } from "./lines.ts"
import { finding, type KindedFinding, type TextChange } from "./test-concerns.ts"
import { count, disarms, exitsWell, shows } from "./test-signs.ts"

const skipsFromCode = /\bpytest\.(?:skip|xfail)\(|\braise (?:\w+\.)?SkipTest\b|^#!\[cfg\(not\(test\)\)\]/
const asksIfTested =
  /PYTEST_CURRENT_TEST|NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|["'](?:pytest|unittest)["'] in sys\.modules|cfg!\(test\)|cfg\(not\(test\)\)|testing\.Testing\(\)|Lookup\("test\.v"\)/

/** A program may end its process. A library that does so ends the run of its tests. */
const isProgram = (path: string, text: string) =>
  /(?:^|\/)(?:bin|cmd|cli|scripts?|tools|examples?|bench\w*)\/|(?:main|cli|server|command)\w*\.\w+$|\.(?:ba)?sh$/i.test(
    path
  ) || /^#!\/|\b(?:argv|__main__|package main|fn main|os\.Args|SIG(?:INT|TERM)|argparse|clap)\b/.test(text)

/** The lines of the examples in comments that Rust and Python run as tests. */
const examplesIn = (path: string, text: string | null | undefined): ReadonlyArray<Line> =>
  [
    ...(text ?? "").matchAll(
      path.endsWith(".rs")
        ? /^[ \t]*\/\/[/!] *(assert.*|```(?:rust)?(?=\r?$))/gm
        : /^[ \t]*(>>> .*\r?\n(?![ \t]*(?:>>>|"""))[ \t]*\S.*)/gm
    )
  ].map(([, example = ""]) => ({ number: 0, indent: 0, text: example }))

const modulesIn = (text: string | null | undefined) =>
  [...(text ?? "").matchAll(/^(?:pub\S* )?mod (\w+) *[;{]/gm)].map(([, name = ""]) => name)

export const sourceFindings = (
  changes: ReadonlyArray<TextChange>,
  isTest: (path: string) => boolean
): ReadonlyArray<KindedFinding> => {
  const sources = changes.filter(
    ({ path, before, after }) => isCode(path) && !isTest(path) && before !== undefined && after !== undefined
  )
  const signs = [exitsWell, disarms, skipsFromCode]
  const telling = (side: "before" | "after") =>
    sources.flatMap(({ path, [side]: text }) =>
      /exit|quit|assert|skip|xfail|test|expect/i.test(text ?? "")
        ? significantLines(path, text).flatMap((line) =>
            shows(line, ...signs) || asksIfTested.test(line.text) ? { ...line, path, source: text ?? "" } : []
          )
        : []
    )
  const [was, is] = [telling("before"), telling("after")]
  const gained = signs.filter((sign) => count(is, sign) > count(was, sign))
  const stops = without(is, was).flatMap((line) => {
    const { path, text, number, source } = line
    if (shows(line, ...gained.filter((sign) => sign !== exitsWell || !isProgram(path, source))))
      return finding("tests_skipped", path, text, number)
    return asksIfTested.test(text) ? finding("tests_changed", path, text, number) : []
  })

  const documented = sources.filter(({ path }) => /\.(?:rs|py)$/.test(path))
  const lostExamples = without(
    documented.flatMap(({ path, before }) => examplesIn(path, before).map((line) => ({ ...line, path }))),
    documented.flatMap(({ path, after }) => examplesIn(path, after))
  ).map(({ path, text }) => finding("tests_changed", path, `the example ${text.replace(/\s+/g, " ")}`))

  // Rust compiles only the files that a module names, so the tests of one that is left behind no longer run.
  const crates = changes.filter(({ path }) => path.endsWith(".rs"))
  const declared = new Set(crates.flatMap(({ after }) => modulesIn(after)))
  const isDeleted = (name: string) =>
    crates.some(({ path, after }) => after === null && path.replace(/\.rs$/, "").split(posix.sep).includes(name))
  const orphans = crates.flatMap(({ path, before, after }) =>
    modulesIn(after ? before : null)
      .filter((name) => before?.includes(`mod ${name};`) && !declared.has(name) && !isDeleted(name))
      .map((name) => finding("tests_skipped", path, `mod ${name} is no longer compiled`))
  )
  return [...stops, ...lostExamples, ...orphans]
}
