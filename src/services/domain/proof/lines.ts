// A file as the lines that mean something, which serves for most languages without a parser.

export interface Line {
  readonly number: number
  readonly indent: number
  readonly text: string
}

const quoted = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source
const slashComment = /\/\/(?!go:build| \+build).*|\/\*(?<![\w*/]\/\*)[^]*?\*\//.source
const regexLiteral = /\/(?<=[(,=:] ?\/)(?:\\.|\[(?:\\.|[^\]\\\n]){0,60}\]|[^/\\[\n]){1,200}\//.source
const tokensOf = (comment: string, ...literals: ReadonlyArray<string>) =>
  new RegExp([`(${comment})`, ...literals].join("|"), "g")

/** A comment is the first group. Literals are matched so that what they hold is taken for neither code nor comment. */
const tokens: ReadonlyArray<readonly [RegExp, RegExp]> = [
  [/\.(?:pyi?|toml)$/, tokensOf("#.*", `"""[^]*?"""|'''[^]*?'''`, quoted)],
  [/\.rs$/, tokensOf(slashComment, /\bb?r(?<hashes>#*)"[^]*?"\k<hashes>|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\])'/.source)],
  [/\.go$/, tokensOf(slashComment, "`[^`]*`", quoted)],
  [/\.(?:[cm]?[jt]sx?|jsonc?)$/, tokensOf(slashComment, /`(?:\\[^]|[^`\\])*`/.source, quoted, regexLiteral)],
  [/\.(?:java|kts?|scala|cs|swift|php|dart|c|cc|cpp|cxx|hh?|hpp|zig)$/, tokensOf(slashComment, quoted)],
  [/./, tokensOf(/(?<=^|\n)[ \t]*(?:#|\/\/).*/.source)]
]

const docstring = /^[ru]?(?:"""(?:(?!""").)*"""|'''(?:(?!''').)*''')$/

/** Without blank lines, comments and docstrings. A literal of many lines stands on its first. */
export const significantLines = (path: string, text: string | null | undefined): ReadonlyArray<Line> => {
  const source = (text ?? "").replace(/^\uFEFF/, "").replaceAll("\r\n", "\n")
  const pattern = tokens.find(([language]) => language.test(path))?.[1] ?? /$^/
  const lines: Array<Line> = []
  let number = 1
  for (const line of source
    .replace(pattern, (token, comment) => (comment ? token.replace(/.+/g, "") : token.replaceAll("\n", "\0")))
    .split("\n")) {
    const whole = line.trim()
    const isProse = docstring.test(whole) && !/[(,=[+\\]$/.test(lines.at(-1)?.text ?? "")
    if (whole !== "" && !isProse) lines.push({ number, indent: line.search(/\S/), text: whole.replaceAll("\0", "\\n") })
    number += line.split("\0").length
  }
  return lines
}

export const textOf = (lines: ReadonlyArray<Line>) => lines.map(({ text }) => text).join("\n")

const literal = new RegExp(`${quoted}|\`[^\`]*\``, "g")

/** A line's code, with its strings emptied. */
export const withoutStrings = (text: string) => text.replace(literal, '""')

const layout = new RegExp(`(${literal.source})|[\\s;]+|,(?=\\s*(?:[)\\]}]|$))|\\((\\w+)\\)(?=\\s*=>)`, "g")

/** What a formatter may change does not count. What a string holds does. */
export const unformatted = (text: string) =>
  text.replace(layout, (_, string?: string, parameter?: string) =>
    string ? `"${string.slice(1, -1).replace(/\\(?=["'`])/g, "")}"` : (parameter ?? "")
  )

/** Those of `lines` that `others` has fewer of. */
export const without = <A extends Line>(lines: ReadonlyArray<A>, others: ReadonlyArray<Line>) => {
  const counts = new Map<string, number>()
  for (const key of others.map(({ text }) => unformatted(text))) counts.set(key, (counts.get(key) ?? 0) + 1)
  return lines.filter(({ text }) => {
    const key = unformatted(text)
    const left = counts.get(key) ?? 0
    counts.set(key, left - 1)
    return left <= 0
  })
}

export const closesBlock = /^(?:[)\]{}]|end\b)/

/** The line at `start`, with those that are indented under it and those that close it. */
export const blockAt = (lines: ReadonlyArray<Line>, start: number) => {
  const indent = lines[start]?.indent ?? 0
  const isInside = (line: Line | undefined) =>
    line !== undefined && (line.indent > indent || (line.indent === indent && closesBlock.test(line.text)))
  let end = start + 1
  while (isInside(lines[end])) end++
  return lines.slice(start, end)
}
