import { diffArrays } from "diff"

const linesOf = (text: string) => (text === "" ? [] : text.replace(/(?:\r\n|[\r\n])$/, "").split(/\r\n|[\r\n]/))

/** One run of changed lines. `line` is the first that it removes, or the one that it goes before. */
export interface Hunk {
  readonly line: number
  readonly removed: ReadonlyArray<string>
  readonly added: ReadonlyArray<string>
}

export const hunksOf = (previous: string, text: string): ReadonlyArray<Hunk> => {
  const hunks: Array<Hunk> = []
  let line = 1
  for (const { value, added, removed } of diffArrays(linesOf(previous), linesOf(text))) {
    const last = hunks.at(-1)
    if (added && last && last.line + last.removed.length === line) hunks.splice(-1, 1, { ...last, added: value })
    else if (added || removed) hunks.push({ line, removed: removed ? value : [], added: added ? value : [] })
    if (!added) line += value.length
  }
  return hunks
}

const longestGap = 6

/** The lines that change, marked `-` and `+`, and the line where they begin. */
export const lineDiff = (previous: string, text: string) => {
  const hunks = hunksOf(previous, text)
  const before = linesOf(previous)
  const diff = hunks.flatMap(({ line, removed, added }, at) => {
    const between = before.slice(line + removed.length - 1, (hunks[at + 1]?.line ?? 1) - 1)
    return [
      ...removed.map((it) => `- ${it}`),
      ...added.map((it) => `+ ${it}`),
      ...(between.length > longestGap ? ["…"] : between).map((it) => `  ${it}`)
    ]
  })
  return { line: hunks[0]?.line ?? 1, diff }
}
