// Conflict markers: reading the two texts that a marked file stands for, and marking where two texts differ.
import { diffArrays } from "diff"
import type { Line } from "./compose.ts"
import type { Side } from "./versions.ts"

export const hasMarkers = (text: string): boolean => /^(?:<{7,}|>{7,})(?: |\r?$)/m.test(text)

export interface Marked extends Readonly<Record<Side, string>> {
  /** What Git calls each side, such as HEAD and a branch's name. */
  readonly labels: Readonly<Record<Side, string>>
}

const noteMark = " | "

/** In any of Git's conflict styles. Nothing if the markers are incomplete or ambiguous. */
export const sidesOf = (text: string): Marked | undefined => {
  const size = /^<{7,}/m.exec(text)?.[0].length ?? 7
  const marker = new RegExp(`^(?:([<|>])\\1{${size - 1}}(?: (.*))?|={${size}})\\r?\\n?$`)
  const follows: Readonly<Record<string, string>> = { "<": ">", "|": "<", "=": "<|", ">": "=" }
  const sides = { ours: "", theirs: "", labels: { ours: "ours", theirs: "theirs" } }
  let state = ">"
  for (const line of text.split(/(?<=\n)/)) {
    const [found, sign = "=", label] = marker.exec(line) ?? []
    // Outside a conflict, a row of equals signs underlines a heading.
    if (found === undefined || (sign === "=" && state === ">")) {
      if ("<>".includes(state)) sides.ours += line
      if ("=>".includes(state)) sides.theirs += line
      continue
    }
    if (!follows[sign]?.includes(state)) return undefined
    state = sign
    if (label && sign !== "|") sides.labels[sign === "<" ? "ours" : "theirs"] = label.split(noteMark)[0] ?? label
  }
  return state === ">" ? sides : undefined
}

export interface Conflict {
  /** Of its first marker. */
  readonly line: number
  /** The item's title, or null for text that belongs to no item. */
  readonly item: string | null
  readonly values: ReadonlyArray<string>
}

export const describeConflict = ({ item, values }: Omit<Conflict, "line">): string =>
  item === null ? "text outside the items" : `${values.join(", ")} of "${item}"`

export const markDifferences = (
  sides: Readonly<Record<Side, Array<Line>>>,
  labels: Marked["labels"],
  conflictsIn: (lines: ReadonlyArray<Line>) => ReadonlyArray<Omit<Conflict, "line">>
): { readonly lines: ReadonlyArray<string>; readonly conflicts: ReadonlyArray<Conflict> } => {
  // Equal lines of different items must not pair up, or choosing a side in one place would change another item.
  const comparator = (a: Line, b: Line) => a.text === b.text && a.owner === b.owner
  const changes = diffArrays(sides.ours, sides.theirs, { comparator })
  const textsOf = (lines: ReadonlyArray<Line>) => lines.map(({ text }) => text)
  const conflicts = new Map<string, Conflict>()
  let lines: ReadonlyArray<string> = []
  for (const [at, { value, added, removed }] of changes.entries()) {
    if (!added && !removed) lines = lines.concat(textsOf(value))
    else if (removed || !changes[at - 1]?.removed) {
      const next = changes[at + 1]
      const [ours, theirs] = added ? [[], value] : [value, next?.added ? next.value : []]
      const found = conflictsIn([...ours, ...theirs])
      for (const conflict of found.filter((it) => !conflicts.has(describeConflict(it))))
        conflicts.set(describeConflict(conflict), { line: lines.length + 1, ...conflict })
      const opening = `<<<<<<< ${labels.ours}${noteMark}${found.map(describeConflict).join("; ")}`
      lines = lines.concat(opening, textsOf(ours), "=======", textsOf(theirs), `>>>>>>> ${labels.theirs}`)
    }
  }
  return { lines, conflicts: [...conflicts.values()] }
}
