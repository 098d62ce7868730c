import * as Either from "effect/Either"
import { SourceFault } from "../errors.ts"
import type { Hollows } from "./json-text.ts"

/** How AWR's entries get into one file and out again. The text has no BOM, and is empty for a missing file. */
export interface Edit {
  /** What the entries are, for people. */
  readonly holds: string
  readonly add: (
    path: string,
    text: string
  ) => Either.Either<{ readonly text: string; readonly hollows?: Hollows; readonly note?: string }, SourceFault>
  /** Gives empty text when nothing else is left. */
  readonly remove: (path: string, text: string, hollows: Hollows) => Either.Either<string, SourceFault>
}

export const malformed = (path: string, message: string, repair: string, line?: number) =>
  new SourceFault({ path, fault: { rule: "host_settings", message: `${message} Nothing was changed.`, repair, line } })

export const serverArguments = ["--tools", "core", "--refresh"]

export const foreignServer = (path: string) =>
  `${path} already has a server named awr that was set up by hand. It is left as it is.`

/** For a file that holds two kinds of AWR's entries. */
export const bothEdits = (first: Edit, second: Edit): Edit => ({
  holds: `${first.holds}, and ${second.holds}`,
  add: (path, given) =>
    Either.flatMap(first.add(path, given), (one) =>
      Either.map(second.add(path, one.text), (two) => ({
        text: two.text,
        hollows: { ...one.hollows, ...two.hollows },
        note: one.note ?? two.note
      }))
    ),
  remove: (path, text, hollows) =>
    Either.flatMap(second.remove(path, text, hollows), (rest) => first.remove(path, rest, hollows))
})
