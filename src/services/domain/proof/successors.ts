// The changes that stand in for one whose own lines never reached a branch, and the edits that might be it.
import { posix } from "node:path"
import { memoized } from "../memo.ts"
import type { PathChange } from "./capture.ts"
import type { Commit } from "./history.ts"
import {
  distinctLines,
  hashOfLine,
  isMost,
  isRemoval,
  linesOnlyIn,
  longestMarks,
  marksBySign,
  type Lines,
  type Shows
} from "./marks.ts"
import type { ProvenChange } from "./proof.ts"

/** Where each of these files has been moved to: a file of the same content or name that came as it went. */
export const movesOf = (commits: ReadonlyArray<Commit>, paths: ReadonlySet<string>) => {
  const moves = new Map<string, Set<string>>()
  const followed = new Set(paths)
  for (const { changes } of commits) {
    for (const gone of changes.filter(({ path, after }) => after === null && followed.has(path))) {
      const added = changes.filter(({ before }) => before === null)
      const to =
        added.find(({ after }) => after === gone.before) ??
        added.find(({ path }) => posix.basename(path) === posix.basename(gone.path))
      if (!to) continue
      followed.add(to.path)
      for (const later of moves.values()) if (later.has(gone.path)) later.add(to.path)
      moves.set(gone.path, (moves.get(gone.path) ?? new Set<string>()).add(to.path))
    }
  }
  return moves
}

/** Any code has these, so they tell no change from another. */
const keywords = new Set(
  "async await class const def else export fn for from func function if import let pub public return self this var".split(
    " "
  )
)
const lengthOf = (words: ReadonlyArray<string>) => words.join("").length
const wordsIn = (lines: Lines) => new Set([...lines.values()].join("\n").match(/[\p{L}\p{N}_]+/gu))

/** `recorded` gives the changes that completions have made to a file. */
export const editsIn = (
  contents: ReadonlyMap<string, Buffer>,
  shows: Shows,
  recorded: (path: string) => ReadonlyArray<ProvenChange>
) => {
  const none: Lines = new Map()
  const isReadable = (blob: string | null) => blob === null || contents.has(blob)
  const linesOfContent = memoized((content: Buffer) => distinctLines(content.toString()))
  const linesOf = (blob: string | null) => {
    const content = blob ? contents.get(blob) : undefined
    return content ? linesOfContent(content) : none
  }
  const addedBy = memoized(({ before, after }: PathChange) =>
    isReadable(before) ? linesOnlyIn(linesOf(after), linesOf(before)) : none
  )

  /** The lines that a step adds, and that no completion does. */
  const unexplained = memoized((step: PathChange): Lines => {
    const changes = recorded(step.path)
    const isExplained = (line: string) => {
      const hash = hashOfLine(line)
      return changes.some((change) => marksBySign(change).added.includes(hash) || addedBy(change).has(line))
    }
    return new Map([...addedBy(step)].filter(([line]) => !isExplained(line)))
  })

  /** The words that a change brought to its file. They outlast a formatter and most fix-ups. */
  const newWords = memoized((change: ProvenChange) => {
    const old = wordsIn(linesOf(change.before))
    return [...wordsIn(addedBy(change))].filter((word) => !old.has(word) && !keywords.has(word))
  })

  return {
    isUnexplained: (step: PathChange) => unexplained(step).size > 0,

    /** A later task's change took this one's lines away. */
    replaces: (later: ProvenChange, change: ProvenChange) => {
      const { added } = marksBySign(change)
      return (
        !isRemoval(change) &&
        (isMost(added.filter((mark) => marksBySign(later).removed.includes(mark)).length, added) ||
          (isReadable(later.after) && shows(change, later.before) && !shows(change, later.after)))
      )
    },

    /** An edit by hand has rewritten the change, or has made it in other words. */
    amends: (step: PathChange, change: ProvenChange) => {
      if (isRemoval(change) || shows(change, step.after) || unexplained(step).size === 0) return false
      if (shows(change, step.before)) return true
      // Long words are the names, which say the most.
      const words = wordsIn(unexplained(step))
      return lengthOf(newWords(change).filter((word) => words.has(word))) * 3 > lengthOf(newWords(change)) * 2
    },

    asChange: (step: PathChange): ProvenChange => ({ ...step, marks: longestMarks("+", unexplained(step)).join(" ") })
  }
}
