// A proposal saved as JSON, for a person or an agent to edit before it is accepted.
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { decodeInput, describeMismatch } from "../decode.ts"
import { type Failure, InvalidInput, RuleViolation, SourceConflict } from "../errors.ts"
import { Manifest } from "../sources/manifest.ts"
import { someOf } from "../text/wording.ts"
import { Choice, intakePaths } from "./discovery.ts"
import { inventoryFingerprint, ScannedFile } from "./inventory.ts"

export const Setup = Schema.Struct({
  manifest: Manifest,
  /** The text of each file to create, by path. */
  generated_files: Schema.Record({ key: Schema.String, value: Schema.String }),
  /** While one is open, the manifest lists all its candidates and cannot be accepted. */
  choices: Schema.Array(Choice)
})
export type Setup = typeof Setup.Type

const Draft = Schema.Struct({
  version: Schema.Literal(1),
  ...Setup.fields,
  inventory: Schema.Struct({ fingerprint: Schema.String, files: Schema.Array(ScannedFile) })
})
type Draft = typeof Draft.Type

const fileText = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`

export const draftText = ({ manifest, generated_files, choices }: Setup, files: ReadonlyArray<ScannedFile>) => {
  const inventory = { fingerprint: inventoryFingerprint(files), files }
  return fileText({ version: 1, manifest, generated_files, choices, inventory } satisfies Draft)
}

const writeAnother = "write and review a new one: awr init --write-draft FILE"

const blockedStatus = "content_review_required"
const isBlocked = Schema.is(Schema.Struct({ status: Schema.Literal(blockedStatus) }))

/** What is saved in a draft's place while a source holds a doubtful value. It quotes no source. */
export const blockedDraftText = (diagnostics: ReadonlyArray<Failure>) =>
  fileText({ status: blockedStatus, diagnostics })

const decodeDraft = (name: string, text: string): Either.Either<Draft, InvalidInput> => {
  const refuse = (problem: string, firstStep = "Fix it, or") =>
    new InvalidInput({ message: `${name} is not an intake draft: ${problem}`, hint: `${firstStep} ${writeAnother}` })
  return Either.flatMap(
    Either.try({ try: (): unknown => JSON.parse(text), catch: (error) => refuse((error as SyntaxError).message) }),
    (json) =>
      isBlocked(json)
        ? Either.left(refuse("it only records why the scan was blocked.", "Follow the hints in it, then"))
        : Either.mapLeft(decodeInput(Draft, json), (mismatch) => refuse(describeMismatch(mismatch)))
  )
}

const changedPaths = (before: ReadonlyArray<ScannedFile>, after: ReadonlyArray<ScannedFile>) => {
  const states = (files: ReadonlyArray<ScannedFile>) =>
    new Map(files.map(({ path, size, fingerprint }) => [path, `${size} ${fingerprint}`]))
  const [was, is] = [states(before), states(after)]
  return [...new Set([...was.keys(), ...is.keys()])].filter((path) => was.get(path) !== is.get(path))
}

/** Gives the draft's setup, provided that the project is still the one that was reviewed. */
export const readDraft = (
  name: string,
  text: string,
  files: ReadonlyArray<ScannedFile>
): Either.Either<Setup, InvalidInput | RuleViolation | SourceConflict> =>
  Either.gen(function* () {
    const { manifest, generated_files, choices, inventory } = yield* decodeDraft(name, text)
    const allowed: ReadonlyArray<string> = Object.values(intakePaths)
    const listed = (path: string) =>
      manifest.sources.filter((entry) => entry.path === path || entry.locator === `project://${path}`)
    for (const path of Object.keys(generated_files)) {
      if (!allowed.includes(path)) {
        const hint = `Keep generated_files to ${allowed.join(", ")}.`
        return yield* Either.left(new RuleViolation({ message: `A draft may not generate ${path}.`, hint }))
      }
      if (listed(path).length === 0) {
        const message = `The draft generates ${path}, but its manifest does not read it.`
        const hint = "Add it to manifest.sources, or remove it from generated_files."
        return yield* Either.left(new InvalidInput({ message, hint }))
      }
    }
    if (inventory.fingerprint !== inventoryFingerprint(files)) {
      const changed = changedPaths(inventory.files, files)
      const message = `The project changed after ${name} was written: ${someOf(changed) || "its fingerprint differs"}.`
      return yield* Either.left(new SourceConflict({ message, hint: `Keep your edits, and ${writeAnother}` }))
    }
    const open = choices
      .map(({ domain, candidates }) => ({
        domain,
        candidates: candidates.filter((path) => listed(path).some((entry) => entry.domain === domain))
      }))
      .filter(({ candidates }) => candidates.length > 1)
    return { manifest, generated_files, choices: open }
  })
