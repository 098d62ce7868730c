import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Files } from "../../services/Files.ts"
import { Workspace } from "../../services/Workspace.ts"
import {
  endingOf,
  type Execution,
  filesOf,
  isOwn,
  isSettled,
  type Observation,
  ResultReceipt
} from "../../services/domain/journal/executions.ts"
import { KiB } from "../../services/domain/limits.ts"
import { shellWord } from "../../services/domain/text/wording.ts"

const budget = "2 seconds"

const Identity = ResultReceipt.pick("execution_id", "nonce", "processes")

type Finding = Partial<Observation> & Pick<Observation, "status" | "basis">

const unknown = (reason: string): Finding => ({ status: "unknown", basis: "none", reason })

const fromReceipt = Effect.fnUntraced(function* (execution: Execution) {
  const path = filesOf(execution, yield* Workspace).receipt_path
  const text = yield* Effect.option((yield* Files).readText(path, 64 * KiB))
  return Option.map(text, (text): Finding => {
    const receipt = Option.getOrUndefined(Schema.decodeOption(Schema.parseJson(ResultReceipt))(text))
    return receipt && isOwn(execution, receipt)
      ? { ...endingOf(receipt), basis: "result_receipt" }
      : unknown("its result receipt is not valid")
  })
})

export type Hear = (port: number) => Effect.Effect<string>

const lookInto = Effect.fnUntraced(function* (execution: Execution, hear: Hear) {
  if (isSettled(execution)) return { ...endingOf(execution), basis: "completion_event" } satisfies Finding
  if (execution.executor === "external") return unknown("it runs elsewhere, and AWR cannot vouch for it")
  const { processes, machine } = execution
  // Its port and its paths would mean something else here.
  if (machine !== undefined && machine !== (yield* Workspace).machine) {
    return unknown(`it was started on the machine ${machine}, which has not journalled a result`)
  }
  if (!processes) return unknown("it was registered, but no supervisor took it up; it is not retried")

  const early = yield* fromReceipt(execution)
  if (Option.isSome(early)) return early.value
  if (processes.port === null) return unknown("it was started where loopback is denied, so it cannot be probed")
  const heard = Schema.decodeOption(Schema.parseJson(Identity))(yield* hear(processes.port))
  if (processes.child_pid !== null && Option.exists(heard, (identity) => isOwn(execution, identity))) {
    return { status: "running", basis: "loopback_probe" } satisfies Finding
  }
  // It may have ended between the two looks.
  return Option.getOrElse(yield* fromReceipt(execution), () =>
    unknown("its supervisor does not answer from here, and there is no result")
  )
})

export const inspect = Effect.fnUntraced(function* (executions: ReadonlyArray<Execution>, hear: Hear) {
  const findings = new Map<Execution, Finding>()
  const look = (execution: Execution) =>
    Effect.map(lookInto(execution, hear), (finding) => findings.set(execution, finding))
  // Settled ones go first, so that a slow probe cannot use up their time.
  const ordered = executions.toSorted((a, b) => Number(isSettled(b)) - Number(isSettled(a)))
  yield* Effect.timeoutOption(Effect.forEach(ordered, look, { concurrency: 16 }), budget)

  const observed_at = yield* Clock.currentTimeMillis
  return executions.map((execution): Observation => {
    const { id: execution_id, key, rewritten } = execution
    const finding =
      findings.get(execution) ??
      unknown(`no answer within ${budget}; ask again: awr execution inspect ${shellWord(key)}`)
    return {
      execution_id,
      key,
      ...endingOf(execution),
      reason: null,
      ...(rewritten && { rewritten }),
      ...finding,
      observed_at
    }
  })
})
