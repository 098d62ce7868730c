// What a piece of work did to the tests that were there. Files are pooled, so a test that only moved raises nothing.
import * as Arr from "effect/Array"
import { memoized } from "../memo.ts"
import { isCode, isNamedAsTest } from "./file-kinds.ts"
import type { ConcernFinding } from "./proof.ts"
import type { ConcernKind } from "./settings.ts"
import { squashed, testsIn, type Line, type TestCase } from "./test-cases.ts"

/** Undefined is a version that cannot be read, and null is no file. */
export interface TextChange {
  readonly path: string
  readonly before: string | null | undefined
  readonly after: string | null | undefined
}

export interface KindedFinding extends ConcernFinding {
  readonly kind: ConcernKind
}

const alwaysSkips =
  /^(?:x(?:it|test|describe)\b|f(?:it|describe)\()|\b(?:it|test|describe|suite)(?:\.\w+)*\.(?:skip|only|fails|failing|fixme)\b(?!If)|\b(?:skip|only|todo)["']?: *true|^@(?:\w+\.)*(?:skip|xfail|expectedFailure|Ignore|Disabled)\b|#\[ignore\b/
const maySkip =
  /\.(?:skip|skipIf|skipif|skipUnless|skipTest|runIf|todo|xfail|importorskip|Skip|Skipf|SkipNow)\b|\bSkipTest\b|^@skip|\b(?:skip|todo): *["'`]|^(?:skip|pending)\b(?! *=)|\bpytestmark\b.*(?:skip|xfail)|__test__ *= *False|#\[should_panic|#\[cfg_attr\(.*\bignore\b/
const excludes = /^\/\/(?:go:build| \+build) |^#!?\[cfg\((?!test\))|^if *\(?(?:false|False|0)\b/
const exitsEarly = /^(?:process\.exit\(0?\)|(?:sys\.|os\._?)?[eE]xit\(0?\)|exit(?: 0)?);?$/
const returnsEarly = /(?:^|[{:] *)return(?: (?:None|Ok\(\(\)\)))? *(?:;|$)/
const swallows = /^(?:try\b|except\b)|\bcatch\b|\brecover\(\)/
const asserts =
  /assert|expect|should|require\.|\bt\.(?:Error|Fatal|Fail|is|equal|ok|true|deep)|raises|\bthrow\b|\braise\b|panic!/i
const collects = /^class Test|TestCase\)|^#\[cfg\(test\)\]|^mod \w*tests?\w*;/
const imports =
  /^(?:import|from|use|require|package|using|#include|} from)\b|= *require\(|^[\w$]+,?$|^(?:\w+ )?"[\w./-]+"$/

/** Tests that stand in the file of the code that they test. */
export const hasInlineTests = (path: string, text: string | null | undefined) =>
  (path.endsWith(".rs") ? /#\[(?:\w+::)*(?:rs)?test\b|#\[cfg\(test\)\]/ : /\bimport\.meta\.vitest\b/).test(text ?? "")

type Located<A> = A & { readonly path: string }

/** Takes one match out of `pool` for each of `items`, and gives the pairs and the items that found none. */
const pairOff = <A>(items: ReadonlyArray<A>, pool: Array<A>, matches: (a: A, b: A) => boolean) => {
  const pairs: Array<readonly [A, A]> = []
  const left = items.filter((item) => {
    const at = pool.findIndex((other) => matches(item, other))
    for (const match of at === -1 ? [] : pool.splice(at, 1)) pairs.push([item, match])
    return at === -1
  })
  return { pairs, left }
}

/** Those of `lines` that `others` has fewer of. */
const without = <A extends Line>(lines: ReadonlyArray<A>, others: ReadonlyArray<Line>) => {
  const counts = new Map<string, number>()
  for (const { text } of others) counts.set(squashed(text), (counts.get(squashed(text)) ?? 0) + 1)
  return lines.filter(({ text }) => {
    const left = counts.get(squashed(text)) ?? 0
    counts.set(squashed(text), left - 1)
    return left <= 0
  })
}

const textOf = (lines: ReadonlyArray<Line>) => lines.map(({ text }) => text).join("\n")
const bodyOf = memoized(({ name, lines }: TestCase) => squashed(textOf(lines).replace(name, "")))
const phrasesOf = memoized(({ name, lines }: TestCase) => {
  const words =
    textOf(lines)
      .replace(name, "")
      .match(/[\p{L}\p{N}_]+/gu) ?? []
  return new Set(words.map((word, at) => `${words[at - 1]} ${word}`).slice(1))
})

const resembles = (a: TestCase, b: TestCase) => {
  const [ours, theirs] = [phrasesOf(a), phrasesOf(b)]
  return [...ours].filter((phrase) => theirs.has(phrase)).length * 2 >= 0.6 * (ours.size + theirs.size)
}

const count = (lines: ReadonlyArray<Line>, ...patterns: ReadonlyArray<RegExp>) =>
  lines.filter(({ text }) => patterns.some((pattern) => pattern.test(text))).length

const finding = (kind: ConcernKind, path: string, text: string, line?: number): KindedFinding => ({
  kind,
  path,
  text,
  ...(line && { line })
})

const compareTest = (old: Located<TestCase>, now: Located<TestCase>): ReadonlyArray<KindedFinding> => {
  if (bodyOf(old) === bodyOf(now)) return []
  const gained = (...patterns: ReadonlyArray<RegExp>) => count(now.lines, ...patterns) > count(old.lines, ...patterns)
  const found = (kind: ConcernKind) => [finding(kind, now.path, old.name, now.line)]
  const beforeChecks = ({ lines }: TestCase) => Arr.takeWhile(lines, ({ text }, at) => at === 0 || !asserts.test(text))
  const returns = count(beforeChecks(now), returnsEarly) > count(old.lines, returnsEarly)
  if (returns || gained(alwaysSkips, maySkip, excludes, exitsEarly)) return found("tests_skipped")
  // A test that hands its checks to a helper still calls something.
  const isHollow =
    !asserts.test(bodyOf(now)) &&
    !/\w\(/.test(
      without(now.lines.slice(1), old.lines)
        .map(({ text }) => text)
        .join()
    )
  if (asserts.test(bodyOf(old)) && isHollow) return found("tests_removed")
  const renamed = old.lines.map((line) => ({ ...line, text: line.text.replace(old.name, () => now.name) }))
  const isOnlyExtended =
    without(renamed, now.lines).length === 0 || bodyOf(now).startsWith(bodyOf(old).replace(/[)}]+$/, "") + ")")
  return isOnlyExtended && !gained(swallows) ? [] : found("tests_changed")
}

export const testFindings = (
  changes: ReadonlyArray<TextChange>,
  isTest: (path: string) => boolean
): ReadonlyArray<KindedFinding> => {
  const relevant = changes.filter(
    ({ path, before, after }) => isTest(path) || hasInlineTests(path, before) || hasInlineTests(path, after)
  )
  const isReadable = ({ before, after }: TextChange) => before !== undefined && after !== undefined
  const side = (name: "before" | "after") => {
    const files = relevant.filter(isReadable).map((change) => ({ path: change.path, ...testsIn(change[name] ?? "") }))
    const located = <A>(path: string, items: ReadonlyArray<A>) => items.map((item) => ({ ...item, path }))
    return {
      cases: files.flatMap(({ path, cases }) => (isCode(path) ? located(path, cases) : [])),
      outside: files.flatMap(({ path, outside }) =>
        located(path, isTest(path) ? outside : outside.filter(({ text }) => collects.test(text)))
      )
    }
  }
  const [was, is] = [side("before"), side("after")]

  const added = [...is.cases]
  const stillRuns = (old: Located<TestCase>, now: Located<TestCase>) =>
    !isNamedAsTest(old.path) || isNamedAsTest(now.path)
  const findings: Array<KindedFinding> = []
  let unmatched: ReadonlyArray<Located<TestCase>> = was.cases
  for (const matches of [
    (a: TestCase, b: TestCase) => a.name === b.name && bodyOf(a) === bodyOf(b),
    (a: Located<TestCase>, b: Located<TestCase>) => a.name === b.name && a.path === b.path,
    (a: TestCase, b: TestCase) => a.name === b.name || bodyOf(a) === bodyOf(b),
    resembles
  ]) {
    const { pairs, left } = pairOff(unmatched, added, (old, now) => stillRuns(old, now) && matches(old, now))
    findings.push(...pairs.flatMap(([old, now]) => compareTest(old, now)))
    unmatched = left
  }
  findings.push(...unmatched.map(({ path, name }) => finding("tests_removed", path, name)))
  findings.push(
    ...added
      .filter(({ lines }) => count(lines, alwaysSkips) > 0)
      .map(({ path, name, line }) => finding("tests_skipped", path, name, line))
  )

  const allLines = ({ cases, outside }: typeof was) => [...outside, ...cases.flatMap(({ lines }) => lines)]
  const existed = new Set(relevant.flatMap(({ path, before }) => (before === null ? [] : path)))
  const lost = without(was.outside, allLines(is))
  for (const { path, text, number } of without(is.outside, allLines(was)).filter(({ path }) => isCode(path))) {
    const patterns = existed.has(path) ? [alwaysSkips, maySkip, excludes, exitsEarly] : [alwaysSkips]
    if (
      patterns.some((pattern) => pattern.test(text)) &&
      count(is.outside, ...patterns) > count(was.outside, ...patterns)
    ) {
      findings.push(finding("tests_skipped", path, text, number))
    }
  }
  const isUncollected =
    unmatched.length === 0 &&
    count(is.outside, collects) < count(was.outside, collects) &&
    is.outside.some(({ path }) => existed.has(path))
  const hasFewerChecks = count(allLines(is), asserts) < count(allLines(was), asserts)

  for (const change of relevant.filter(({ path }) => existed.has(path))) {
    const { path, after } = change
    if (findings.some((it) => it.path === path && it.kind !== "tests_changed")) continue
    const whole = squashed(after ?? "")
    const gone = lost.filter((line) => line.path === path && !imports.test(line.text) && /\w/.test(line.text))
    const isScript = isCode(path) && !was.cases.some((it) => it.path === path)
    const check = isScript && hasFewerChecks ? gone.find(({ text }) => asserts.test(text)) : undefined
    const collector = isUncollected && after !== null ? gone.find(({ text }) => collects.test(text)) : undefined
    const isMoved =
      isReadable(change) &&
      gone.length === 0 &&
      (!isNamedAsTest(path) || !isScript || is.outside.some((it) => isNamedAsTest(it.path) && !existed.has(it.path)))
    if (after === null && isScript && !isMoved && isNamedAsTest(path))
      findings.push(finding("tests_removed", path, "the whole file"))
    else if (check) findings.push(finding("tests_removed", path, check.text))
    else if (collector) findings.push(finding("tests_skipped", path, collector.text))
    else if (!isReadable(change)) findings.push(finding("tests_changed", path, "the file, which could not be compared"))
    else if (gone[0] && whole !== squashed(change.before ?? ""))
      findings.push(finding("tests_changed", path, gone[0].text))
  }
  return findings
}
