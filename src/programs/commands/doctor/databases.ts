import * as Effect from "effect/Effect"
import { Journal, type MirrorState } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { plural, someOf } from "../../../services/domain/text/wording.ts"
import { beforeRestore } from "../../core/journal/folder.ts"
import { journalLoss, startAnew } from "../../core/journal/loss.ts"
import { bestWholeBackup } from "./backups.ts"
import { type Diagnosis, orFinding } from "./findings.ts"
import { restoreFromMirror } from "./mirror.ts"

const restoreOrElse = "awr runtime restore BACKUP, if you have one. Otherwise"

/** Where the index went with the journal, only a backup can tell that it was not always empty. */
const lostHistory = Effect.gen(function* () {
  const journal = yield* Journal
  const backup = (yield* journal.count("session")) === 0 ? yield* bestWholeBackup : undefined
  // The index's own check reports an index that cannot answer.
  const loss = yield* Effect.orElseSucceed(journalLoss, () => undefined)
  if (loss) {
    const repair = backup ? backup.restore : `${restoreOrElse}: ${startAnew}`
    return [
      { area: "journal", severity: "damage", code: "journal_lost", message: loss.message, repair }
    ] satisfies Array<Diagnosis>
  }
  if (!backup || backup.reason === beforeRestore || backup.project_revision <= (yield* journal.revision)) return []
  const message = `The journal has had no session, but ${backup.path} holds ${plural(backup.project_revision, "event")}.`
  return [
    { area: "journal", severity: "warning", code: "journal_behind_backup", message, repair: backup.restore }
  ] satisfies Array<Diagnosis>
})

/** SQLite's codes, and PostgreSQL's for a standby and for a missing right. */
const meansReadOnly = /^(SQLITE_READONLY|25006|42501)/

const checkWriting = Effect.flatMap(Journal, ({ upkeep }) => upkeep.tryWriting).pipe(
  Effect.as<ReadonlyArray<Diagnosis>>([]),
  Effect.catchIf(
    ({ details }) => meansReadOnly.test(String(details?.cause)),
    ({ message, hint }) =>
      Effect.succeed<ReadonlyArray<Diagnosis>>([
        {
          area: "journal",
          severity: "damage",
          code: "journal_read_only",
          message: `The journal is whole, but no claim or checkpoint can be written to it. ${message}`,
          repair: hint
        }
      ])
  )
)

export const checkJournal = (mirror: MirrorState | undefined) =>
  orFinding(
    Effect.gen(function* () {
      const { faults } = yield* (yield* Journal).upkeep.examine()
      if (faults.length === 0) return [...(yield* lostHistory), ...(yield* checkWriting)]
      const message = `The journal is damaged: ${someOf(
        faults.map(({ detail }) => detail),
        3
      )}.`
      const finding = (code: string, repair: string): Array<Diagnosis> => [
        { area: "journal", severity: "damage", code, message, repair }
      ]
      if (faults.every(({ part }) => part === "records"))
        return finding("records_damaged", "awr doctor repair rebuild-records")
      const backup = yield* bestWholeBackup
      return finding(
        "journal_damaged",
        restoreFromMirror(mirror, backup?.project_revision) ??
          backup?.restore ??
          `${restoreOrElse} move ${(yield* Workspace).journal} aside, then: ${startAnew}`
      )
    }),
    { area: "journal", severity: "damage", code: "journal_unusable" }
  )

export const checkIndex = orFinding(
  Effect.gen(function* () {
    const broken = yield* (yield* SourceIndex).brokenPages
    const message = `The index is damaged: ${someOf(broken, 1)}. It holds nothing that the sources do not.`
    const repair = "awr source reindex"
    return broken.length === 0
      ? []
      : [{ area: "index", severity: "damage", code: "index_damaged", message, repair } as const]
  }),
  { area: "index", severity: "damage", code: "index_unusable" }
)
