// Finds the tests in a file by their declarations and indentation, which serves for most languages without a parser.

export interface Line {
  readonly number: number
  readonly indent: number
  readonly text: string
}

export interface TestCase {
  readonly name: string
  readonly line: number
  /** With its decorators and its declaration. */
  readonly lines: ReadonlyArray<Line>
}

const blockComment = /^[ \t]*(?:\/\*[^]*?\*\/|("""|''')[^]*?\1)/gm
const lineComment = /^(?:\/\/(?!go:build| \+build)|#(?![[!]))/
const secondOnLine = /(?<=[;{]\s*)(?=[xf]?(?:it|test)(?:\.\w+)*\(["'`])/

/** Without blank lines and comments, so that a test that is commented out is gone. */
export const significantLines = (text: string): ReadonlyArray<Line> =>
  text
    .replace(/^\uFEFF/, "")
    .replace(blockComment, (comment) => comment.replace(/[^\n]/g, ""))
    .split("\n")
    .flatMap((line, at) => {
      const whole = line.trim()
      if (whole === "" || lineComment.test(whole)) return []
      const parts = whole.length < 2000 && /(?:it|test)[.(]/.test(whole) ? whole.split(secondOnLine) : [whole]
      return parts
        .map((part) => ({ number: at + 1, indent: line.search(/\S/), text: part.trim() }))
        .filter(({ text }) => text !== "")
    })

const byCall =
  /^(?:await |@|t\.|Deno\.)?[xf]?(?:it|test|specify|scenario)(?!\.(?:describe|before|after|use|step|extend|config|setTimeout))(?:(?:\.\w+)*[(`]| ["'])/
const byName =
  /^(?:async |public |pub )*(?:def|func|function) (?:\([^)]*\) )?(test\w*|(?:Test(?!Main\b)|Example|Fuzz)\w*)\b|^TEST(?:_[FP]|_CASE)?\(([^)]*)\)/
const byAttribute = /^(?:#\[(?:\w+::)*(?:rs)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)/
const attribute = /^(?:@|#\[|\[)/
const continues = /^(?:[)\]{}`]|end\b)/

const nameIn = (lines: ReadonlyArray<Line>, first: string) => {
  const text = lines.map(({ text }) => text).join("\n")
  const named = byName.exec(first)
  if (named) return named[1] ?? named[2]
  if (byAttribute.test(first)) return /\b(?:fn|void|fun|Task) +(\w+|`[^`]+`)/.exec(text)?.[1]
  const afterTable = /^\S*\.(?:each|for)\b/.test(first) ? /[\])`]\(\s*(["'`])(.+?)\1/.exec(text) : null
  return (afterTable ?? /(["'`])((?:\\.|.)+?)\1/.exec(text))?.[2]?.replaceAll("\\", "")
}

/** The tests of a file, and the lines outside them. */
export const testsIn = (text: string) => {
  const lines = significantLines(text)
  const cases: Array<TestCase> = []
  const outside: Array<Line> = []
  for (let at = 0; at < lines.length; at++) {
    const first = lines[at]
    if (!first) continue
    if (![byCall, byName, byAttribute].some((declaration) => declaration.test(first.text))) {
      outside.push(first)
      continue
    }
    const block = [first]
    for (let next = lines[at + 1]; next; next = lines[++at + 1]) {
      const isHeader =
        byAttribute.test(first.text) && block.every(({ text }) => attribute.test(text) && !text.includes("{"))
      if (!isHeader && next.indent <= first.indent && !(next.indent === first.indent && continues.test(next.text)))
        break
      block.push(next)
    }
    const decorators =
      outside.findLastIndex(({ text, indent }) => indent !== first.indent || !/^(?:@|#\[)/.test(text)) + 1
    cases.push({
      name: nameIn(block, first.text) ?? first.text,
      line: first.number,
      lines: [...outside.splice(decorators), ...block]
    })
  }
  return { cases, outside }
}

/** What a formatter may change does not count. */
export const squashed = (text: string) => text.replace(/[\s;,]+/g, "").replace(/['`]/g, '"')
