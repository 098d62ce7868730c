import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal, MirrorState } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Storage } from "../../../services/domain/errors.ts"
import { flag } from "../../../services/domain/fields.ts"
import { limits } from "../../../services/domain/limits.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { byteSize, plural } from "../../../services/domain/text/wording.ts"
import { LogUsage, surveyLogs } from "../../core/executions/logs.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { checkIndex, checkJournal } from "./databases.ts"
import { Area, Diagnosis, orFinding, sqliteMissing } from "./findings.ts"
import { checkMirror, mirrorLine } from "./mirror.ts"
import { repairs } from "./repairs.ts"
import { checkClaims, checkSources, checkWrites } from "./work.ts"

const isDamage = ({ severity }: Diagnosis) => severity === "damage"
/** It keeps commands from working, though nothing is broken or lost. */
const isObstacle = ({ code }: Diagnosis) => code === sqliteMissing || code === "journal_read_only"
const shownPerSeverity = 10

const examine = Effect.fnUntraced(function* (databaseOnly: boolean, mirror: MirrorState | undefined) {
  const findings = [...(yield* checkJournal(mirror)), ...(mirror ? checkMirror(mirror) : []), ...(yield* checkIndex)]
  // Without SQLite nothing is known of the databases, or of the mirror.
  const unloadable = findings.find(({ code }) => code === sqliteMissing)
  if (unloadable) return { checked: [], findings: [unloadable] }
  // The other checks read these two.
  if (databaseOnly || findings.some(isDamage)) return { checked: ["journal", "index"] as const, findings }

  // It brings two parsers, which the repairs should not pay for.
  const { checkHosts } = yield* Effect.promise(() => import("./hosts.ts"))
  for (const [area, check] of [
    ["sources", checkSources],
    ["claims", checkClaims],
    ["writes", checkWrites],
    ["hosts", checkHosts]
  ] as const) {
    findings.push(...(yield* orFinding(check, { area, severity: "damage", code: "check_failed" })))
  }
  return { checked: Area.literals, findings }
})

const oldLogs = ({ old_count, old_bytes }: typeof LogUsage.Type): Diagnosis => ({
  area: "writes",
  severity: "note",
  code: "logs_old",
  message: `The logs of ${plural(old_count, "old run")} take ${byteSize(old_bytes)}, and no evidence or open work needs them.`,
  repair: "awr doctor repair prune-logs"
})

const findingLines = (title: string, findings: ReadonlyArray<Diagnosis>) =>
  section(title, [
    ...findings.slice(0, shownPerSeverity).flatMap(({ message, repair }) => table([[message], [`→ ${repair}`]])),
    ...(findings.length > shownPerSeverity
      ? [`  and ${findings.length - shownPerSeverity} more: awr doctor --json`]
      : [])
  ])

const doctor = defineOperation({
  name: "doctor",
  description: "Check the databases, sources, claims, unfinished writes and hosts, and name each repair",
  cli: { example: "awr doctor" },
  input: Schema.Struct({ database_only: flag("Check the journal and the index alone") }),
  output: Schema.Struct({
    ok: Schema.Boolean,
    checked: Schema.Array(Area),
    findings: Schema.Array(Diagnosis),
    finding_total: Schema.Number,
    /** Null for a journal that Git cannot remove, and when nothing could be checked. */
    mirror: Schema.NullOr(MirrorState),
    /** What this checkout's logs take. Null unless everything was checked and nothing is damaged. */
    logs: Schema.NullOr(LogUsage)
  }),
  handler: Effect.fnUntraced(function* ({ database_only = false }) {
    yield* (yield* SourceIndex).project
    const mirror = yield* (yield* Journal).upkeep.examineMirror
    const { checked, findings } = yield* examine(database_only, mirror)
    const isSound = !database_only && !findings.some(isDamage)
    const logs = isSound
      ? yield* Effect.orElseSucceed(
          Effect.map(surveyLogs(), ({ usage }) => usage),
          () => null
        )
      : null
    if (logs && logs.old_count > 0) findings.push(oldLogs(logs))
    const gravestFirst = findings.toSorted((a, b) => Number(isDamage(b)) - Number(isDamage(a)))
    return {
      ok: !findings.some(isDamage),
      checked,
      findings: gravestFirst.slice(0, limits.sample),
      finding_total: findings.length,
      mirror: (checked.length > 0 && mirror) || null,
      logs
    }
  }),
  failure: ({ findings }) => {
    const damage = findings.filter(isDamage)
    const [first] = damage
    const message = damage.every(isObstacle)
      ? "AWR cannot work until that is put right."
      : `Found ${plural(damage.length, "case")} of damage.`
    return first && new Storage({ message, hint: first.repair })
  },
  render: ({ ok, checked, findings, mirror, logs }) => {
    const of = (severity: Diagnosis["severity"]) => findings.filter((finding) => finding.severity === severity)
    const verdict = (area: Area) =>
      !checked.includes(area)
        ? "not checked"
        : of("damage").some((it) => it.area === area)
          ? of("damage").every(isObstacle)
            ? "read-only"
            : "damaged"
          : of("warning").some((it) => it.area === area)
            ? "needs a look"
            : "ok"
    return lines(
      table(
        Area.literals.map((area) => [area, verdict(area)]),
        ""
      ),
      mirror && ["", mirrorLine(mirror)],
      logs !== null && logs.bytes > 0 && `${mirror ? "" : "\n"}Logs take ${byteSize(logs.bytes)} in .awr/executions.`,
      findingLines(of("damage").every(isObstacle) ? "In the way" : "Damage", of("damage")),
      findingLines("Warnings", of("warning")),
      findingLines("Notes", of("note")),
      ok && next("awr status")
    )
  }
})

export const operations = [doctor, ...repairs]
