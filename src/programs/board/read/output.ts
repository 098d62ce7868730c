// What a run or a job printed: only its end, and screened for secrets.
import * as Effect from "effect/Effect"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { filesOf } from "../../../services/domain/journal/executions.ts"
import { KiB } from "../../../services/domain/limits.ts"
import { endOf } from "../../../services/domain/text/output.ts"
import { byteSize } from "../../../services/domain/text/wording.ts"
import { findExecution } from "../../core/executions/lifecycle.ts"
import { findRecord } from "../../core/project/lookup.ts"
import type { Output } from "../model.ts"

const most = { lines: 200, characters: 16_000 }
/** More is read than is shown, so that a credential which begins before the cut is still recognized. */
const screenedBytes = 96 * KiB

const endOfLog = Effect.fnUntraced(function* (name: string, path: string) {
  const { bytes, size } = yield* (yield* Files).readEnd(path, screenedBytes)
  const read = Buffer.from(bytes).toString()
  const text = endOf(read, most)
  const isCut =
    size > bytes.length || text.length >= most.characters || read.trimEnd().split(/\r\n|\r|\n/).length > most.lines
  return { name, text, rest: isCut ? { size: byteSize(size), path } : undefined }
})

const outputOf = Effect.fnUntraced(function* (machine: string | undefined, paths: Readonly<Record<string, string>>) {
  const none = (note: string): Output => ({ note, logs: [] })
  if (machine !== undefined && machine !== (yield* Workspace).machine)
    return none(`Its output is on the machine ${machine}.`)
  return yield* Effect.forEach(Object.entries(paths), ([name, path]) => endOfLog(name, path)).pipe(
    Effect.map((all): Output => {
      const logs = all.filter(({ text }) => text !== "")
      return logs.length > 0 ? { logs } : none("It has printed nothing.")
    }),
    Effect.catchTag("NotFound", () => Effect.succeed(none("Its logs are gone, or were never written.")))
  )
})

export const readRunOutput = Effect.fnUntraced(function* (key: string) {
  const run = yield* findExecution(key)
  if (run.executor === "external")
    return { note: "It ran elsewhere, so AWR has no output of it.", logs: [] } satisfies Output
  const { stdout_path, stderr_path } = filesOf(run, yield* Workspace)
  return yield* outputOf(run.machine, { "Standard output": stdout_path, "Standard error": stderr_path })
})

export const readJobOutput = (id: string) =>
  Effect.flatMap(findRecord("attempt", id, "report"), ({ machine, log }) => outputOf(machine, { Output: log }))
