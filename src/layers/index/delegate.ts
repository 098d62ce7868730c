// Has a ledger's own tool make a change, and renews the export that AWR reads.
import * as Effect from "effect/Effect"
import { basename, dirname, join, resolve } from "node:path"
import { Files } from "../../services/Files.ts"
import { Supervisor } from "../../services/Supervisor.ts"
import { Workspace } from "../../services/Workspace.ts"
import { MutationUnsupported } from "../../services/domain/errors.ts"
import { fingerprint } from "../../services/domain/hash.ts"
import { limits } from "../../services/domain/limits.ts"
import { withholdCredentials } from "../../services/domain/secrets/screen.ts"
import { clip } from "../../services/domain/text/wording.ts"
import type { Delegation, ToolCall } from "../formats/patcher.ts"

const timeoutMs = 30_000

export const delegate = Effect.fnUntraced(function* (path: string, tool: Delegation) {
  const files = yield* Files
  const supervisor = yield* Supervisor
  const { root } = yield* Workspace
  const refusal = (message: string) =>
    new MutationUnsupported({ message, hint: tool.byHand, details: { rule: "tool_failed", path } })

  const run = Effect.fnUntraced(function* (call: ToolCall) {
    const { exit_code, error, tail } = yield* supervisor.execute({
      ...call,
      cwd: resolve(root, tool.folder),
      timeoutMs
    })
    if (exit_code === 0) return
    const said = withholdCredentials(tail).trim().replace(/\s+/g, " ")
    const reason = error ?? (clip(said, 300) || "it gave no reason")
    return yield* refusal(
      `${path} is an export, and ${call.argv.slice(0, 2).join(" ")} failed: ${reason.replace(/\.$/, "")}.`
    )
  })
  for (const call of tool.calls) yield* run(call)

  // The export goes beside the file first, because one from a database that is behind would drop work from it.
  const staged = join(dirname(path), `.${basename(path)}.${process.pid}.awr-tmp`)
  const { exported, present } = yield* run(tool.exportTo(resolve(root, staged))).pipe(
    Effect.zipRight(
      Effect.all({
        exported: files.readText(staged, limits.sourceBytes),
        present: files.read(path, limits.sourceBytes)
      })
    ),
    Effect.mapError((error) =>
      error._tag === "NotFound" || error._tag === "SourceFault" ? refusal(error.message) : error
    ),
    Effect.ensuring(Effect.ignore(files.remove(staged)))
  )
  const objection = tool.objectionTo(exported)
  if (objection !== undefined) return yield* refusal(`${path} was left as it is: ${objection}.`)
  yield* files.replace(path, exported, fingerprint(present))
})
