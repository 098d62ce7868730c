// What doctor says of the journal's mirror.
import { dirname } from "node:path"
import type { MirrorState } from "../../../services/Journal.ts"
import { shellWord, someOf } from "../../../services/domain/text/wording.ts"
import type { Diagnosis } from "./findings.ts"

/** The command that restores the journal from its mirror, unless a backup goes further. */
export const restoreFromMirror = (mirror: MirrorState | undefined, backupRevision = 0) =>
  mirror && mirror.faults.length === 0 && mirror.revision > 0 && mirror.revision >= backupRevision
    ? `awr runtime restore ${shellWord(mirror.path)}`
    : undefined

export const checkMirror = ({ path, revision, faults, unwritten, others }: MirrorState): ReadonlyArray<Diagnosis> => {
  const damaged: Diagnosis = {
    area: "journal",
    severity: "warning",
    code: "mirror_damaged",
    message: `The journal's mirror cannot be restored from: ${someOf(faults, 1)}.`,
    repair: `Delete ${path}; the next command writes a new one.`
  }
  const behind: Diagnosis = {
    area: "journal",
    severity: "warning",
    code: "mirror_behind",
    message: `git clean -x would lose what came after revision ${revision}, since the mirror lacks it. ${unwritten}`,
    repair: `Run any awr command where ${dirname(path)} can be written, such as outside the sandbox.`
  }
  const kept = others.map((other): Diagnosis => ({
    area: "journal",
    severity: "note",
    code: "mirror_of_other_history",
    message: `Git's folder holds an earlier history that is not restored by itself. Delete that file if you do not need it.`,
    repair: `awr runtime restore-preview ${shellWord(other)}`
  }))
  return [...(faults.length > 0 ? [damaged] : []), ...(unwritten === null ? [] : [behind]), ...kept]
}

export const mirrorLine = ({ path, revision, faults, last_restore }: MirrorState) => {
  const state = faults.length > 0 ? "damaged" : revision === 0 ? "not written yet" : `at revision ${revision}`
  return `The journal's mirror is ${state}: ${path}${last_restore ? `\n${last_restore}` : ""}`
}
