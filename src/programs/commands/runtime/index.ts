import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { flag, required, text, Words, writtenFields } from "../../../services/domain/fields.ts"
import { limits } from "../../../services/domain/limits.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { details, lines, next } from "../../../services/domain/text/layout.ts"
import { plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { nameRuns } from "../../core/executions/live-runs.ts"
import { Backup, takeBackup } from "../../core/journal/backup.ts"
import { checkBackup, damaged } from "../../core/journal/check.ts"
import { backupsFolder } from "../../core/journal/folder.ts"
import { moveJournalToServer } from "../../core/journal/move.ts"
import { planRestore, restoreJournal, RestorePreview } from "../../core/journal/restore.ts"
import { defineOperation } from "../../runtime/operation.ts"

const path = required(Words, "The backup's folder, or a journal's file")

const backup = defineOperation({
  name: "runtime backup",
  description: "Copy the journal and the other runtime files, while others go on writing",
  cli: { example: "awr runtime backup --to ../orchard-backup" },
  input: Schema.Struct({ to: text(`A new folder for it (default: one in ${backupsFolder})`) }),
  output: Schema.Struct({ ...writtenFields, backup: Backup }),
  handler: ({ to }) =>
    Effect.map(takeBackup({ to, reason: "backup" }), (backup) => ({
      ok: true,
      project_revision: backup.project_revision,
      backup
    })),
  render: ({ backup }, { to }) =>
    lines(
      `Backed up ${plural(backup.project_revision, "event")} and ${plural(backup.file_count - 1, "other file")} to ${backup.path}`,
      !to && "That folder goes if .awr does, as with git clean -x. --to puts a backup elsewhere.",
      next(`to go back to it, awr runtime restore-preview ${shellWord(backup.path)}`)
    )
})

const check = defineOperation({
  name: "runtime check",
  description: "Read a whole backup, and say whether it can be restored",
  cli: { positionals: ["path"], example: "awr runtime check ../orchard-backup" },
  input: Schema.Struct({ path }),
  output: Schema.Struct({
    ok: Schema.Boolean,
    path: Schema.String,
    project: Schema.NullOr(Schema.String),
    created_at: Schema.NullOr(Schema.Number),
    backup_revision: Schema.Number,
    problems: Texts,
    problem_total: Schema.Number
  }),
  handler: (input) =>
    Effect.map(checkBackup(input.path), ({ path, listing, event_ids, problems }) => ({
      ok: problems.length === 0,
      path,
      project: listing?.project.name ?? null,
      created_at: listing?.created_at ?? null,
      backup_revision: event_ids.length,
      problems: problems.slice(0, limits.sample),
      problem_total: problems.length
    })),
  failure: ({ problems }) => damaged("That backup is damaged", problems, "Take a new one: awr runtime backup"),
  render: ({ ok, path, project, created_at, backup_revision }) =>
    ok
      ? lines(
          `${path} is whole.`,
          details({
            Project: project,
            Taken: created_at && new Date(created_at).toISOString(),
            Events: backup_revision
          }),
          next(`awr runtime restore-preview ${shellWord(path)}`)
        )
      : ""
})

const previewLines = (preview: RestorePreview) =>
  details({
    Journal: `${preview.current_revision === null ? "unreadable" : `revision ${preview.current_revision}`} → revision ${preview.backup_revision}`,
    "Set aside":
      preview.events_set_aside !== null && `${plural(preview.events_set_aside, "event")} that the backup lacks`,
    "May still be running": nameRuns(preview.executions_live),
    "Keys that may run again": someOf(preview.executions_set_aside),
    "Files from the backup": someOf(preview.files_restored, 3),
    "Edited since, and left so": someOf(preview.sources_changed)
  })

const restorePreview = defineOperation({
  name: "runtime restore-preview",
  description: "Show what restoring a backup would change",
  cli: { positionals: ["path"], example: "awr runtime restore-preview ../orchard-backup" },
  input: Schema.Struct({ path }),
  output: Schema.Struct({ ok: Schema.Boolean, preview: RestorePreview }),
  handler: ({ path }) => Effect.map(Effect.scoped(planRestore(path)), ({ preview }) => ({ ok: true, preview })),
  render: ({ preview }, { path }) =>
    lines(
      `Preview of restoring ${preview.path}; nothing was changed.`,
      previewLines(preview),
      preview.executions_live.length > 0 &&
        "The restore is refused until those end. Where AWR cannot tell whether one has, --force goes ahead.",
      next(`awr runtime restore ${shellWord(path)} --expected-preview ${preview.fingerprint}`)
    )
})

const restoreBackup = defineOperation({
  name: "runtime restore",
  description: "Go back to a backup, keeping what it replaces as another; sources are left alone",
  cli: { positionals: ["path"], example: "awr runtime restore ../orchard-backup" },
  input: Schema.Struct({
    path,
    expected_preview: text("Refuse unless the preview still has this fingerprint"),
    force: flag("Go ahead although AWR cannot tell whether an execution has ended")
  }),
  output: Schema.Struct({ ...writtenFields, preview: RestorePreview, kept: Backup }),
  handler: ({ path, expected_preview, force }) =>
    Effect.map(restoreJournal(path, expected_preview, force), (done) => ({
      ok: true,
      project_revision: done.preview.backup_revision,
      ...done
    })),
  render: ({ preview, kept }) =>
    lines(`Restored ${preview.path}.`, previewLines(preview), `What it replaced is in ${kept.path}`, next("awr status"))
})

const moveJournal = defineOperation({
  name: "runtime move",
  description: "Carry this clone's journal to the PostgreSQL server that AWR_JOURNAL names",
  cli: { example: "awr runtime move" },
  input: Schema.Struct({ from: text("The journal's file (default: .awr/journal.db)") }),
  output: Schema.Struct({
    ...writtenFields,
    from: Schema.String,
    to: Schema.String,
    events_moved: Schema.Number,
    require_server: Schema.Boolean
  }),
  handler: ({ from }) => moveJournalToServer(from),
  render: ({ from, to, events_moved, require_server }) =>
    lines(
      `Moved ${plural(events_moved, "event")} to ${to}`,
      `${from} keeps its rows, but takes no more.`,
      !require_server && [
        "So that no clone starts a journal of its own, add this to .awr/project.toml and commit it:",
        "",
        "  [team]",
        "  require_server = true"
      ],
      next("awr status")
    )
})

export const operations = [backup, check, restorePreview, restoreBackup, moveJournal]
