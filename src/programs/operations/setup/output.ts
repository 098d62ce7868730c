import * as Schema from "effect/Schema"
import { section, table } from "../text.ts"

export const FileChange = Schema.Struct({
  path: Schema.String,
  /** `by_hand`: the project is local and Git tracks the file, so it is left as it is. */
  action: Schema.Literal("create", "update", "remove", "none", "by_hand"),
  holds: Schema.String,
  add_by_hand: Schema.NullOr(Schema.String)
})
export type FileChange = typeof FileChange.Type

export const isWritten = ({ action }: FileChange) => action !== "none" && action !== "by_hand"

const verbs = { create: "create", update: "edit", remove: "delete", none: "as it is", by_hand: "not edited" }

export const changeLines = (files: ReadonlyArray<FileChange>) => [
  ...table(files.map(({ action, path, holds }) => [verbs[action], path, holds])),
  ...files
    .filter(({ action }) => action === "by_hand")
    .flatMap(({ path, add_by_hand }) => {
      const why = `Git tracks ${path}, and a local project changes nothing that Git sees.`
      return add_by_hand === null
        ? ["", `${why} Remove AWR's entries yourself.`]
        : section(`${why} Merge this into it yourself:`, [add_by_hand.trimEnd()])
    })
]
