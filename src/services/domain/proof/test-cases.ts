// Finds the tests in a file by their declarations and indentation.
import { blockAt, closesBlock, significantLines, textOf, type Line } from "./lines.ts"

export interface TestCase {
  readonly path: string
  readonly name: string
  readonly line: number
  /** With its decorators and its declaration. */
  readonly lines: ReadonlyArray<Line>
  /** The first lines of the blocks that it stands in, outermost first. */
  readonly scope: ReadonlyArray<Line>
}

const secondOnLine = /(?<=[;{]\s*)(?=[xf]?(?:it|test)(?:\.\w+)*\(["'`])/
const byCall =
  /^(?:await |@|t\.|Deno\.)?[xf]?(?:it|test|specify|scenario)(?!\.(?:describe|before|after|use|step|extend|config|setTimeout))(?:(?:\.\w+)*[(`]| ["'])|^(?:it|test)(?:If|Or|On|Unless|Skip)\w*\((?:["'`]|$)/
const byName =
  /^(?:async |public |pub )*(?:def|func|function) (?:\([^)]*\) )?(test\w*|(?:Test(?!Main\b)|Example|Fuzz)\w*)\b|^TEST(?:_[FP]|_CASE)?\(([^)]*)\)/
const byAttribute = /^(?:#\[(?:\w+::)*(?:rs)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)/
const attribute = /^(?:@|#\[|\[)/

/** A helper of the tests may be named like one, and the runner of its language knows the difference. */
const declarations: ReadonlyArray<readonly [language: RegExp, forms: ReadonlyArray<RegExp>]> = [
  [/\.go$/, [/^func (?:\([^)]*\) )?(?:Test(?!Main\b)|Example|Fuzz)(?![a-z])/]],
  [/\.py$/, [/^(?:async )?def test/]],
  [/\.rs$/, [byAttribute]],
  [/\.[cm]?[jt]sx?$/, [byCall]],
  [/./, [byCall, byName, byAttribute]]
]

const nameIn = (lines: ReadonlyArray<Line>, first: string) => {
  const text = textOf(lines)
  const named = byName.exec(first)
  if (named) return named[1] ?? named[2]
  if (byAttribute.test(first)) return /\b(?:fn|void|fun|Task) +(\w+|`[^`]+`)/.exec(text)?.[1]
  const afterTable = /^\S*\.(?:each|for)\b/.test(first) ? /[\])`]\(\s*(["'`])(.+?)\1/.exec(text) : null
  return (afterTable ?? /(["'`])((?:\\.|[^\\\n])+?)\1/.exec(text))?.[2]?.replaceAll("\\", "")
}

/** Where the decorators begin that end `lines`. One may run over many lines. */
const decoratorsFrom = (lines: ReadonlyArray<Line>, indent: number) => {
  let from = lines.length
  for (let at = from - 1; at >= 0; at--) {
    const line = lines[at]
    if (!line || line.indent < indent) break
    if (line.indent > indent || /^[)\]]/.test(line.text)) continue
    if (!/^(?:@|#\[)/.test(line.text)) break
    from = at
  }
  return from
}

/** The tests of a file, and the lines outside them. */
export const testsIn = (path: string, text: string | null | undefined) => {
  const forms = declarations.find(([language]) => language.test(path))?.[1] ?? []
  const lines = significantLines(path, text).flatMap((line) =>
    line.text.length < 2000 && forms.includes(byCall) && /(?:it|test)[.(]/.test(line.text)
      ? line.text.split(secondOnLine).flatMap((part) => (part.trim() ? { ...line, text: part.trim() } : []))
      : line
  )
  const cases: Array<TestCase> = []
  const outside: Array<Line> = []
  let scope: ReadonlyArray<Line> = []
  for (let at = 0, first = lines[0]; first; first = lines[at]) {
    const { indent, text: declaration, number } = first
    const continuesHeader = closesBlock.test(declaration) && /[{:(]$/.test(declaration)
    if (!continuesHeader) scope = scope.filter((line) => line.indent < indent)
    if (!forms.some((form) => form.test(declaration))) {
      outside.push(first)
      if (!continuesHeader) scope = [...scope, first]
      at++
      continue
    }
    let head = at
    while (byAttribute.test(declaration) && attribute.test(lines[head]?.text ?? "") && !lines[head]?.text.includes("{"))
      head += blockAt(lines, head).length
    const block = [...lines.slice(at, head), ...blockAt(lines, head)]
    at += block.length
    cases.push({
      path,
      name: nameIn(block, declaration) ?? declaration,
      line: number,
      lines: [...outside.splice(decoratorsFrom(outside, indent)), ...block],
      scope
    })
  }
  return { cases, outside }
}

const testAttribute = /^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:rs)?test\b)/
const inSourceTests = /^if *\(import\.meta\.vitest\b/

/** Tests that stand in the file of the code that they test. */
export const hasInlineTests = (path: string, text: string | null | undefined) =>
  path.endsWith(".rs")
    ? /^\s*#\[(?:(?:\w+::)*(?:rs)?test\b|cfg\((?:all\()?test\b)/m.test(text ?? "")
    : /\.[cm]?[jt]sx?$/.test(path) && /^if *\(import\.meta\.vitest\b/m.test(text ?? "")

/** The two parts of a file that holds code and its tests. */
export const inlineParts = (path: string, text: string | null | undefined) => {
  const lines = significantLines(path, text)
  const tests = new Set<Line>()
  const isAttribute = (at: number) => /^#\[.*\]$/.test(lines[at]?.text ?? "")
  lines.forEach((line, at) => {
    if (tests.has(line) || !(testAttribute.test(line.text) || inSourceTests.test(line.text))) return
    let [from, head] = [at, at]
    while (isAttribute(from - 1)) from--
    while (isAttribute(head)) head++
    for (const own of [...lines.slice(from, head), ...blockAt(lines, head)]) tests.add(own)
  })
  return { code: lines.filter((line) => !tests.has(line)), tests: [...tests] }
}

/** What a formatter may change does not count. */
export const squashed = (text: string) => text.replace(/[\s;,]+/g, "").replace(/['`]/g, '"')
