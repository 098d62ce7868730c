// What a piece of work did to the tests that were there. Files are pooled, so a test that only moved raises nothing.
import * as Arr from "effect/Array"
import { posix } from "node:path"
import { memoized } from "../memo.ts"
import { isCode, isInTestFolder, isNamedAsTest, isSetAside, isTestSetup } from "./file-kinds.ts"
import { textOf, unformatted, without, type Line } from "./lines.ts"
import type { ConcernFinding } from "./proof.ts"
import type { ConcernKind } from "./settings.ts"
import { hasInlineTests, inlineParts, testsIn, type TestCase } from "./test-cases.ts"
import * as Sign from "./test-signs.ts"

/** Undefined is a version that cannot be read, and null is no file. */
export interface TextChange {
  readonly path: string
  readonly before: string | null | undefined
  readonly after: string | null | undefined
}

export interface KindedFinding extends ConcernFinding {
  readonly kind: ConcernKind
}

export const finding = (kind: ConcernKind, path: string, text: string, line?: number): KindedFinding => ({
  kind,
  path,
  text,
  ...(line && { line })
})

const { count, shows } = Sign
const stopsTests = [Sign.alwaysSkips, Sign.maySkip, Sign.excludes, Sign.exitsWell, Sign.disarms]

/** Takes matches for `items` out of `pool`, the most alike first, and gives the pairs and the items that found none. */
const pairOff = <A>(items: ReadonlyArray<A>, pool: Set<A>, likeness: (a: A, b: A) => number) => {
  const left = new Set(items)
  const pairs: Array<readonly [A, A]> = []
  const take = (a: A, b: A) => left.has(a) && pool.delete(b) && left.delete(a) && pairs.push([a, b])
  const partial: Array<readonly [score: number, A, A]> = []
  for (const item of items) {
    for (const other of pool) {
      const score = likeness(item, other)
      if (score >= 1 && take(item, other)) break
      if (score > 0) partial.push([score, item, other])
    }
  }
  for (const [, item, other] of partial.sort(([a], [b]) => b - a)) take(item, other)
  return { pairs, left: [...left] }
}

/** A name may also occur in the code, as "total" does in a test of total(). */
const unnamed = memoized(({ name, line, lines }: TestCase) => {
  const at = lines.findIndex(({ text, number }) => number >= line && text.replaceAll("\\", "").includes(name))
  const title = (text: string) => text.replaceAll("\\", "").replace(text.includes(`${name}(`) ? `${name}(` : name, "")
  return lines.map((it, index) => (index === at ? { ...it, text: title(it.text) } : it))
})
const bodyOf = memoized((test: TestCase) => unformatted(textOf(unnamed(test))))
const wordPairs = (text: string) => {
  const words = (text.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !Sign.commonWord.test(word))
  return new Set(words.map((word, at) => `${words[at - 1]} ${word}`).slice(1))
}
const phrasesOf = memoized((test: TestCase) => wordPairs(textOf(unnamed(test))))
const checksOf = memoized((test: TestCase) =>
  unformatted(textOf(unnamed(test).filter((line) => shows(line, Sign.asserts))))
)

const overlap = (ours: ReadonlySet<string>, theirs: ReadonlySet<string>) =>
  ([...ours].filter((phrase) => theirs.has(phrase)).length * 2) / (ours.size + theirs.size || 1)

/** A rewritten test keeps most of its words, or some of them and part of its name. */
const resemblance = (a: TestCase, b: TestCase) => {
  const shared = overlap(phrasesOf(a), phrasesOf(b))
  const named = shared >= 0.4 ? overlap(wordPairs(a.name), wordPairs(b.name)) : 0
  return shared >= 0.6 || named >= 0.4 ? (shared + named) / 2 : 0
}

const languageOf = (path: string) => posix.extname(path).replace(/^\.[cm]?[jt]sx?$/, ".js")

const isStillCollected = (from: string, to: string, isInline: boolean) =>
  from === to ||
  (languageOf(from) === languageOf(to) &&
    (!isNamedAsTest(from) || isNamedAsTest(to) || isInline) &&
    (isSetAside(from) || !isSetAside(to)))

/** Whether all of a test's lines are there in their order, and nothing new can keep its checks from failing. */
const isOnlyExtended = (old: TestCase, now: TestCase) => {
  if (count(now.lines, Sign.swallows) > count(old.lines, Sign.swallows)) return false
  if (bodyOf(now).startsWith(bodyOf(old).replace(/[)}]+$/, "") + ")")) return true
  const kept = unnamed(old).map(({ text }) => unformatted(text))
  const lastCode = kept.findLastIndex((text) => /\w/.test(text))
  const inserted: Array<Line> = []
  let at = 0
  for (const line of unnamed(now)) {
    if (unformatted(line.text) === kept[at]) at++
    else if (at <= lastCode) inserted.push(line)
  }
  const isHarmless = (line: Line) =>
    /^[([{"'`\d)\]}]|,$/.test(line.text) ||
    (shows(line, Sign.asserts) && !/[:{]$/.test(line.text) && !Sign.nameBoundBy(line.text))
  return at === kept.length && inserted.every(isHarmless)
}

const compareTest = (old: TestCase, now: TestCase): ReadonlyArray<KindedFinding> => {
  const found = (kind: ConcernKind) => [finding(kind, now.path, old.name, now.line)]
  const fences = [Sign.guards, Sign.uncollected, Sign.alwaysSkips, Sign.maySkip]
  if (count(now.scope, ...fences) > count(old.scope, ...fences)) return found("tests_skipped")
  // A runner is often pointed at the folder of the tests.
  const hasLeft = isInTestFolder(old.path) && !isInTestFolder(now.path)
  if (bodyOf(old) === bodyOf(now)) return hasLeft ? found("tests_changed") : []
  const beforeChecks = Arr.takeWhile(now.lines, (line, at) => at === 0 || !shows(line, Sign.asserts))
  if (
    count(beforeChecks, Sign.returns) > count(old.lines, Sign.returns) ||
    count(now.lines, ...stopsTests) > count(old.lines, ...stopsTests)
  )
    return found("tests_skipped")
  // A test that hands its checks to a helper still calls something.
  const isHollow = checksOf(now) === "" && !/\w\(/.test(textOf(without(unnamed(now).slice(1), unnamed(old))))
  if (checksOf(old) !== "" && isHollow) return found("tests_removed")
  return isOnlyExtended(old, now) && !hasLeft ? [] : found("tests_changed")
}

/** Of two Python tests with one name in one place, only the second exists. */
const withoutShadowed = (cases: ReadonlyArray<TestCase>) => [
  ...new Map(cases.map((test) => [`${textOf(test.scope)} ${test.name}`, test])).values()
]

const sideOf = (changes: ReadonlyArray<TextChange>, side: "before" | "after", isTest: (path: string) => boolean) => {
  const files = changes.map(({ path, [side]: text }) => {
    const { cases, outside } = testsIn(path, text)
    const inline = isTest(path) ? undefined : new Set(inlineParts(path, text).tests.map(({ number }) => number))
    return {
      cases: path.endsWith(".py") ? withoutShadowed(cases) : cases,
      outside: outside.flatMap((line) => (!inline || inline.has(line.number) ? { ...line, path } : []))
    }
  })
  const [cases, outside] = [files.flatMap(({ cases }) => cases), files.flatMap(({ outside }) => outside)]
  return { cases, outside, lines: [...outside, ...cases.flatMap(({ lines }) => lines)] }
}
type Side = ReturnType<typeof sideOf>

const caseFindings = (was: Side, is: Side, isTest: (path: string) => boolean) => {
  const added = new Set(is.cases)
  const findings: Array<KindedFinding> = []
  let unmatched: ReadonlyArray<TestCase> = was.cases
  const likenesses: ReadonlyArray<(a: TestCase, b: TestCase) => boolean | number> = [
    (a, b) => a.name === b.name && a.path === b.path && bodyOf(a) === bodyOf(b),
    (a, b) => a.name === b.name && bodyOf(a) === bodyOf(b),
    (a, b) => a.name === b.name && a.path === b.path,
    (a, b) => a.name === b.name || bodyOf(a) === bodyOf(b),
    (a, b) =>
      a.path === b.path &&
      checksOf(a) !== "" &&
      checksOf(a) === checksOf(b) &&
      overlap(phrasesOf(a), phrasesOf(b)) >= 0.2,
    resemblance
  ]
  for (const isLike of likenesses) {
    const { pairs, left } = pairOff(unmatched, added, (old, now) => {
      const score = Number(isLike(old, now))
      return score > 0 && isStillCollected(old.path, now.path, !isTest(now.path)) ? score : 0
    })
    findings.push(...pairs.flatMap(([old, now]) => compareTest(old, now)))
    unmatched = left
  }
  const stopsOthers = ({ path, lines }: TestCase) =>
    count(lines, Sign.alwaysSkips, Sign.disarms, ...(/\.py$|\.rs$/.test(path) ? [Sign.exitsWell] : [])) > 0
  return [
    ...findings,
    ...unmatched.map(({ path, name }) => finding("tests_removed", path, name)),
    ...[...added].filter(stopsOthers).map(({ path, name, line }) => finding("tests_skipped", path, name, line))
  ]
}

/** New lines outside any test that reach the tests that were there. */
const additionFindings = (was: Side, is: Side, existed: ReadonlySet<string>) => {
  const called = new Set(was.cases.flatMap(({ name, lines }) => [name, ...(textOf(lines).match(/\w+(?=\()/g) ?? [])]))
  const bound = (side: Side) => side.outside.map(({ text }) => Sign.nameBoundBy(text))
  const [wasBound, isBound] = [bound(was), bound(is)]
  const isRebound = (name: string | undefined) =>
    name !== undefined &&
    called.has(name) &&
    isBound.filter((it) => it === name).length > wasBound.filter((it) => it === name).length
  const gained = new Set(stopsTests.filter((sign) => count(is.outside, sign) > count(was.outside, sign)))
  return without(is.outside, was.lines).flatMap((line) => {
    const { path, text, number } = line
    const reachesOld = existed.has(path) || isTestSetup(path)
    const signs = reachesOld
      ? stopsTests
      : [Sign.alwaysSkips, Sign.disarms, ...(isNamedAsTest(path) ? [Sign.exitsWell] : [])]
    const isFixture = isSetAside(path) && !isNamedAsTest(path)
    const name = Sign.nameBoundBy(text)
    if (!isFixture && shows(line, ...signs.filter((sign) => gained.has(sign))))
      return finding("tests_skipped", path, text, number)
    // Python and Go load all of their test files into one process.
    const isShared = reachesOld || (isNamedAsTest(path) && /\.(?:py|go)$/.test(path))
    const isPatch = line.indent === 0 && shows(line, Sign.patchesAtTop)
    return isRebound(name) || (isShared && (isPatch || shows(line, Sign.mocksWidely)))
      ? finding("tests_changed", path, text, number)
      : []
  })
}

const occurrences = (text: string, part: string) => text.split(part).length - 1

/** What a file of tests lost outside its tests: the rows of a table, or a helper's checks. */
const lossFindings = (changes: ReadonlyArray<TextChange>, was: Side, is: Side) => {
  const lost = Arr.groupBy(without(was.outside, is.lines), ({ path }) => path)
  const hasFewerChecks = count(is.lines, Sign.asserts) < count(was.lines, Sign.asserts)
  const flowOf = memoized((side: Side) => unformatted(textOf(side.lines)))
  return changes.flatMap(({ path, before, after }) => {
    if (before === null) return []
    // A line that a formatter has split or joined is still in the flow of the text.
    const isGone = (line: Line) => {
      const text = unformatted(line.text)
      const isCodeLine = /\w/.test(text) && !(shows(line, Sign.imports, Sign.groups) && !isValue(line))
      return isCodeLine && occurrences(flowOf(is), text) < Math.max(1, occurrences(flowOf(was), text))
    }
    const gone = lost[path]?.find(isGone)
    const isScript = !was.cases.some((it) => it.path === path)
    const isMoved = !gone && changes.some((it) => it.before === null && isStillCollected(path, it.path, false))
    if (after === null && isScript && isNamedAsTest(path) && !isMoved)
      return finding("tests_removed", path, "the whole file")
    const check =
      isScript && hasFewerChecks ? lost[path]?.find((line) => shows(line, Sign.asserts) && isGone(line)) : undefined
    if (check) return finding("tests_removed", path, check.text)
    return gone ? finding("tests_changed", path, gone.text) : []
  })
}

/** These look like one name in a list of imports. */
const isValue = ({ text }: Line) => /^(?:true|false|null|nil|none|undefined),?$|^".*",$/i.test(text)

const importOf = ({ text }: Line) => {
  const [, source] = /(?:\bfrom |\brequire\()["'](\.[^"']*)["']/.exec(text) ?? /^from ([\w.]+) import/.exec(text) ?? []
  const stem = source?.replace(/\.[cm]?[jt]sx?$/, "").match(/([\w-]+)$/)?.[1]
  return source && stem ? [{ names: unformatted(text.replace(source, "")), stem }] : []
}

/** Tests that take the same names from another module, though the one that they tested is as it was. */
const redirectFindings = (was: Side, is: Side, changes: ReadonlyArray<TextChange>) => {
  const isChanged = (stem: string) =>
    changes.some(({ path, before }) => before !== null && path.split(/[/.]/).includes(stem))
  const left = without(was.outside, is.outside).flatMap((line) => importOf(line).map((it) => ({ ...it, ...line })))
  return without(is.outside, was.outside).flatMap((line) =>
    importOf(line).flatMap(({ names, stem }) => {
      const old = left.find((it) => it.path === line.path && it.names === names)
      return old && old.stem !== stem && !isChanged(old.stem)
        ? finding("tests_changed", line.path, old.text, line.number)
        : []
    })
  )
}

/** Snapshots and fixtures may gain entries. A file of expected output is one expectation as a whole. */
const dataFindings = (changes: ReadonlyArray<TextChange>) => {
  const linesOf = (text: string | null | undefined) => (text ?? "").split(/\r?\n/).map((it) => it.replace(/,$/, ""))
  const isMoved = (text: string | null | undefined) => changes.some((it) => it.before === null && it.after === text)
  return changes.flatMap(({ path, before, after }) => {
    if (before === null || (after === null && isMoved(before))) return []
    const [was, is] = [linesOf(before).filter(Boolean), linesOf(after).filter(Boolean)]
    let at = 0
    for (const line of is) if (line === was[at]) at++
    const isWhole = /golden|expected|\.(?:out|stdout|stderr)$/i.test(path)
    return at < was.length || (isWhole && is.length > was.length)
      ? finding("tests_changed", path, was[at]?.trim() ?? "the expected output")
      : []
  })
}

export const testFindings = (
  changes: ReadonlyArray<TextChange>,
  isTest: (path: string) => boolean
): ReadonlyArray<KindedFinding> => {
  const [unreadable, readable] = Arr.partition(
    changes.filter(
      ({ path, before, after }) => isTest(path) || hasInlineTests(path, before) || hasInlineTests(path, after)
    ),
    ({ before, after }) => before !== undefined && after !== undefined
  )
  const [data, code] = Arr.partition(readable, ({ path }) => isCode(path))
  const [was, is] = [sideOf(code, "before", isTest), sideOf(code, "after", isTest)]
  const existed = new Set(code.flatMap(({ path, before }) => (before === null ? [] : path)))
  const named = [...caseFindings(was, is, isTest), ...additionFindings(was, is, existed)]
  return [
    ...named,
    ...lossFindings(code, was, is).filter(
      ({ path }) => !named.some((it) => it.path === path && it.kind !== "tests_changed")
    ),
    ...redirectFindings(was, is, changes),
    ...dataFindings(data),
    ...unreadable.flatMap(({ path, before, after }) =>
      before === null
        ? []
        : after === null && isNamedAsTest(path)
          ? finding("tests_removed", path, "the whole file")
          : finding("tests_changed", path, "the file, which could not be compared")
    )
  ]
}
