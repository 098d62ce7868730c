// Runs the tests on a copy, with and without the work's other changes. The user's files are never touched.
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { Supervisor, type ProgramExit } from "../../../services/Supervisor.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { netChanges, type PathChange } from "../../../services/domain/proof/capture.ts"
import { checkFindings, runsTests } from "../../../services/domain/proof/check-concerns.ts"
import { isDocument, isTestFile } from "../../../services/domain/proof/file-kinds.ts"
import { textOf, unformatted } from "../../../services/domain/proof/lines.ts"
import type { Trial } from "../../../services/domain/proof/proof.ts"
import { throughShell } from "../../../services/domain/proof/settings.ts"
import { hasInlineTests, inlineParts } from "../../../services/domain/proof/test-cases.ts"
import type { TextChange } from "../../../services/domain/proof/test-concerns.ts"
import { manifestPath, type Project } from "../../../services/domain/sources/manifest.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { endOf } from "../../../services/domain/text/output.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import type { PresentFiles } from "../completion/sources.ts"
import { reachBefore, withTexts } from "./findings.ts"
import { wayToOriginal } from "./leaks.ts"
import { stretchesOf } from "./stretches.ts"

interface TrialRequest {
  readonly project: Project
  readonly work: Work
  readonly present: PresentFiles
  readonly commands: ReadonlyArray<{
    readonly line: string
    readonly argv: ReadonlyArray<string>
    readonly cwd: string
  }>
  readonly timeoutMs: number | undefined
}

const unknown = (reason: string): Trial => ({ result: "unknown", reason })

/** For a file that holds code and its tests: which of the two changed. */
const partsChanged = ({ path, before, after }: TextChange) => {
  const [was, is] = [inlineParts(path, before), inlineParts(path, after)]
  const differs = (part: "code" | "tests") => unformatted(textOf(was[part])) !== unformatted(textOf(is[part]))
  return { code: differs("code"), tests: differs("tests") }
}

export const tryWithoutChange = Effect.fnUntraced(
  function* ({ project, work, present, commands, timeoutMs }: TrialRequest) {
    const { versions } = present
    const { changes: all } = yield* stretchesOf(work, present)
    if (!versions || !all) return unknown("Git cannot say what the work changed")
    const { root, progress } = yield* Workspace
    const supervisor = yield* Supervisor
    const { prepare, tests } = project.verify ?? {}
    const isTest = isTestFile(tests)
    const changes = netChanges(all).filter(({ path }) => path !== manifestPath)
    if (changes.length === 0) return { result: "passes_without_change", reason: "no file changed" } satisfies Trial
    if (changes.every(({ path }) => isDocument(path) && !isTest(path)))
      return { result: "not_needed", reason: "only documents changed" } satisfies Trial

    const texts = yield* withTexts(versions, changes)
    const reaches = yield* Effect.forEach(commands, ({ line }) =>
      reachBefore(versions, [line], texts, (paths) => versions.hash(paths))
    )
    const testCommands = commands.filter((_, at) => runsTests(reaches[at]?.text ?? ""))
    if (testCommands.length === 0) return unknown("no check runs tests")

    const inline = texts.filter(
      ({ path, before, after }) => !isTest(path) && (hasInlineTests(path, before) || hasInlineTests(path, after))
    )
    const mixed = inline.find((change) => partsChanged(change).code && partsChanged(change).tests)
    if (mixed) return unknown(`${mixed.path} holds both the code and its tests`)
    // The scripts and settings that run the tests stay too, or their absence alone would fail them.
    const kept = new Set([
      ...inline.filter((change) => !partsChanged(change).code).map(({ path }) => path),
      ...reaches.flatMap((reach) =>
        [...reach.scripts].filter((path) => texts.some((it) => it.path === path && it.before === null))
      ),
      ...reaches.flatMap((reach) => checkFindings(texts, reach, isTest).map(({ path }) => path))
    ])
    const undone = changes.filter(({ path }) => !isTest(path) && !kept.has(path) && !isDocument(path))
    if (undone.length === 0)
      return { result: "passes_without_change", reason: "only tests and their settings changed" } satisfies Trial

    const attempt = Effect.fnUntraced(function* (without: ReadonlyArray<PathChange>) {
      const copy = yield* versions.copy({
        paths: present.paths(),
        versions: without.map(({ path, before }) => [path, before])
      })
      // In a build folder that it shares, Cargo would take the copy's build for the original's, and run the old code.
      const env = { CARGO_TARGET_DIR: join(copy, "target") }
      const run = (argv: ReadonlyArray<string>, cwd = ".") =>
        supervisor.execute({ argv, cwd: join(copy, cwd), env: { ...env, PWD: join(copy, cwd) }, timeoutMs })
      const problemOf = (name: string, { error, tail }: ProgramExit & { tail: string }) =>
        `${name} failed on a copy${error ? ` (${error})` : ""}${tail.trim() ? `: ${clip(endOf(tail, { lines: 3, characters: 200 }), 200)}` : ""}`
      const prepared = prepare === undefined ? undefined : yield* run(throughShell(prepare))
      if (prepared && prepared.exit_code !== 0)
        return { outcome: "unknown", problem: problemOf("prepare", prepared) } as const
      for (const { line, argv, cwd } of testCommands) {
        const ran = yield* run(argv, cwd)
        if (ran.exit_code !== 0)
          return { outcome: ran.error === null ? "failed" : "unknown", problem: problemOf(line, ran) } as const
      }
      const mentions = [
        ...reaches.map(({ text }) => text),
        ...texts.map(({ path, after }) => (isTest(path) ? (after ?? "") : ""))
      ]
      const way =
        without.length === 0
          ? undefined
          : mentions.some((text) => text.includes(root))
            ? "a path in a check"
            : yield* wayToOriginal(
                copy,
                undone.map(({ path }) => path),
                reaches.map(({ text }) => text).join("\n")
              )
      return way
        ? ({ outcome: "unknown", problem: `the copy imports the original, through ${way}` } as const)
        : ({ outcome: "passed" } as const)
    }, Effect.scoped)

    yield* progress("Running the tests on a copy…")
    const whole = yield* attempt([])
    if (whole.outcome !== "passed")
      return unknown(
        whole.problem + (prepare === undefined ? ". A copy has no ignored files; [verify] prepare can ready it" : "")
      )
    yield* progress("Running them again without the change…")
    const partial = yield* attempt(undone)
    if (partial.outcome === "unknown") return unknown(partial.problem)
    return { result: partial.outcome === "failed" ? "shown" : "passes_without_change", reason: null } satisfies Trial
  },
  Effect.catchTag("Io", ({ message }) => Effect.succeed(unknown(message)))
)
