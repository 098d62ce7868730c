import { section, table } from "../../services/domain/text/layout.ts"
import type { FileChange } from "../core/hosts/steps.ts"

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
