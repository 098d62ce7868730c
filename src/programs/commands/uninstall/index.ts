import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { flag } from "../../../services/domain/fields.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next, section } from "../../../services/domain/text/layout.ts"
import { FileChange } from "../../core/hosts/steps.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { changeLines } from "../../views/file-changes.ts"

const leaveModule = Effect.promise(() => import("../../core/hosts/leave.ts"))

const uninstall = defineOperation({
  name: "uninstall",
  description:
    "Preview taking AWR out of the project, and do it with --accept; sources stay and the journal is backed up",
  cli: { flags: { accept: ["accept", "yes"] }, example: "awr uninstall --accept" },
  input: Schema.Struct({
    accept: flag("Back the journal up, then remove what the preview lists"),
    force: flag("Go ahead although AWR cannot tell whether an execution has ended")
  }),
  output: Schema.Struct({
    ok: Schema.Boolean,
    state: Schema.Literal("preview", "uninstalled"),
    files: Schema.Array(FileChange),
    removed: Texts,
    /** What stays in .awr, besides the backups. */
    kept: Texts,
    backup: Schema.Struct({ manifest: Schema.String, journal: Schema.NullOr(Schema.String) }),
    /** A journal that other checkouts may use, and that therefore stays. */
    shared_journal: Schema.NullOr(Schema.String)
  }),
  handler: Effect.fnUntraced(function* (input) {
    const outcome = yield* (yield* leaveModule).uninstallProject(input)
    return { ok: true, state: input.accept ? "uninstalled" : "preview", ...outcome } as const
  }),
  render: ({ state, files, removed, kept, backup, shared_journal }, { force }) => {
    const preview = state === "preview"
    return lines(
      preview ? "Preview of uninstalling; nothing was removed." : "Uninstalled.",
      `${preview ? "Backs up first to" : "Backed up to"} ${[backup.journal ?? [], backup.manifest].flat().join(" and ")}`,
      `${preview ? "Removes" : "Removed"} ${removed.join(", ")}`,
      `${preview ? "Keeps" : "Kept"} ${["your sources", ...kept].join(", ")}`,
      shared_journal && `The journal ${shared_journal} stays, since other checkouts may use it.`,
      section("AWR's entries in the hosts' settings", changeLines(files)),
      next(
        preview
          ? `awr uninstall${force ? " --force" : ""} --accept`
          : "to come back, copy the backup's files into .awr and run awr status"
      )
    )
  }
})

export const operations = [uninstall]
