// Reads what is needed to say what some changes did to the tests and the checks.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Versions } from "../../../services/Git.ts"
import type { Io } from "../../../services/domain/errors.ts"
import type { Execution } from "../../../services/domain/journal/executions.ts"
import { blobOf, type PathChange } from "../../../services/domain/proof/capture.ts"
import { checkFindings } from "../../../services/domain/proof/check-concerns.ts"
import { isTestFile } from "../../../services/domain/proof/file-kinds.ts"
import { reachOf } from "../../../services/domain/proof/reach.ts"
import type { VerifySettings } from "../../../services/domain/proof/settings.ts"
import { sourceFindings } from "../../../services/domain/proof/source-concerns.ts"
import { testFindings, type TextChange } from "../../../services/domain/proof/test-concerns.ts"
import { changesSince, keptBinding, type PresentFiles } from "../completion/sources.ts"
import { outputTail } from "../executions/observe.ts"

export const withTexts = Effect.fnUntraced(function* (versions: Versions, changes: ReadonlyArray<PathChange>) {
  const contents = yield* versions.read(changes.flatMap(({ before, after }) => [before, after]))
  const textOf = (version: string | null) => (version === null ? null : contents.get(blobOf(version) ?? "")?.toString())
  return changes.map(({ path, before, after }): TextChange => ({ path, before: textOf(before), after: textOf(after) }))
})

type BlobsOf = (paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<string | null>, Io>

/** What the commands ran before the changes. `blobsOf` finds the files that did not change. */
export const reachBefore = Effect.fnUntraced(function* (
  versions: Versions,
  commands: ReadonlyArray<string>,
  changes: ReadonlyArray<TextChange>,
  blobsOf: BlobsOf
) {
  const texts = new Map(changes.toReversed().map(({ path, before }) => [path, before]))
  for (;;) {
    const reach = reachOf(commands, texts)
    const unread = reach.files.filter((path) => !texts.has(path))
    if (unread.length === 0) return reach
    const found = Arr.zip(unread, yield* blobsOf(unread)).map(([path, before]) => ({ path, before, after: null }))
    for (const { path, before } of yield* withTexts(versions, found)) texts.set(path, before)
  }
})

export const findingsIn = Effect.fnUntraced(function* (
  versions: Versions,
  changes: ReadonlyArray<TextChange>,
  { commands, tests }: Pick<VerifySettings, "commands" | "tests">,
  blobsOf: BlobsOf
) {
  if (changes.length === 0) return []
  const isTest = isTestFile(tests)
  return [
    ...testFindings(changes, isTest),
    ...sourceFindings(changes, isTest),
    ...checkFindings(changes, yield* reachBefore(versions, commands, changes, blobsOf), isTest)
  ]
})

const mostFailuresRead = 3

/** Tests that a check of this work named as it failed, and that are gone now. They may have been written for the work. */
export const failingTestsRemoved = Effect.fnUntraced(function* (
  failures: ReadonlyArray<Execution>,
  present: PresentFiles,
  isTest: (path: string) => boolean
) {
  const found = yield* Effect.forEach(failures.slice(0, mostFailuresRead), (run) =>
    Effect.gen(function* () {
      const binding = yield* keptBinding(run)
      if (!binding?.git || !present.versions) return []
      const texts = yield* withTexts(present.versions, yield* changesSince(binding, run.verifies?.scope ?? [], present))
      const removed = testFindings(texts, isTest).filter(({ kind }) => kind === "tests_removed")
      const output = removed.length > 0 ? yield* outputTail(run, { lines: 1000, characters: 32_000 }) : ""
      return removed.filter(({ text }) => output.includes(text))
    }).pipe(Effect.catchTag("Io", () => Effect.succeed([])))
  )
  return found.flat()
})
