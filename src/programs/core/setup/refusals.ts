// Why a proposal cannot be accepted.
import { InvalidInput, SourceConflict, SourceFault } from "../../../services/domain/errors.ts"
import type { Choice } from "../../../services/domain/intake/discovery.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import type { SourceState } from "../../../services/domain/sources/projection.ts"
import { shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { flagName, givenFields, proposingCommand, type InitInput } from "./input.ts"
import type { Preview } from "./output.ts"
import type { SetupProposal } from "./propose.ts"

const nouns = { goal: "goals", plan: "plan", rules: "rules", ledger: "ledger", decisions: "decisions" }

export const question = ({ domain, candidates }: Choice) =>
  `${candidates.length} files could be the ${nouns[domain]}: ${someOf(candidates)}.`

export const wayToChoose = (
  { domain, candidates: [first = ""] }: Choice,
  input: InitInput,
  again = proposingCommand(input)
) => {
  const inDraft = 'remove the others from manifest.sources, or empty "choices" to keep them all'
  const draft = input.from_draft ?? input.write_draft
  if (draft !== undefined)
    return { advice: `In ${draft}, ${inDraft}.`, command: `awr init --from-draft ${shellWord(draft)}` }
  if (domain === "ledger") {
    const command = `${again} --ledger ${shellWord(first)}`
    return { advice: "Choose with --ledger; repeat it to read several.", command }
  }
  const orState = domain === "goal" && !/(^|\/)goals\.md$/i.test(first) ? " Or state the goal with --goal." : ""
  return {
    advice: `Choose in a draft: ${inDraft}.${orState}`,
    command: `${proposingCommand(input)} --write-draft intake-draft.json`
  }
}

export const openChoice = ({ choices }: Pick<Preview, "choices">, input: InitInput, again?: string) => {
  const [choice] = choices
  if (choice === undefined) return undefined
  const { advice, command } = wayToChoose(choice, input, again)
  const details = { rule: "authority_ambiguous", choices }
  return new InvalidInput({ message: question(choice), hint: `${advice} Run: ${command}`, details })
}

/** Rivals authorize nothing, and the organization report must say so. */
export const withRivalsInDoubt = ({ reading, choices }: SetupProposal, input: InitInput) =>
  reading.sources.map((source): SourceState => {
    const choice = choices.find(
      ({ domain, candidates }) => domain === source.domain && candidates.includes(source.path)
    )
    if (choice === undefined) return source
    const fault = { rule: "authority_ambiguous", message: question(choice), repair: wayToChoose(choice, input).advice }
    return { ...source, freshness: "stale", fault }
  })

export const firstFault = ({ sources }: Pick<Preview, "sources">) =>
  sources.flatMap(({ path, fault }) => (fault === null ? [] : [new SourceFault({ path, fault })]))[0]

export const outdatedPreview = ({ fingerprint }: Preview, input: InitInput) =>
  input.expected_preview === undefined || input.expected_preview === fingerprint
    ? undefined
    : new SourceConflict({
        message: "The project or the flags differ from those of the preview with that fingerprint.",
        hint: `Review the new preview: ${proposingCommand(input)}`,
        details: { expected: input.expected_preview, actual: fingerprint }
      })

const updatingFields: ReadonlyArray<keyof InitInput> = [
  "update",
  "allow_writes",
  "verify",
  "prepare",
  "ledger",
  "decisions",
  "status_map",
  "field_map",
  "expected_preview"
]

export const asksForUpdate = (input: InitInput) => givenFields(input).some((field) => updatingFields.includes(field))

/** A ledger is not taken on with a credential in it, or a doubtful value in open work. Later, that costs only the item. */
export const blockedContent = ({ reading }: SetupProposal, paths?: ReadonlyArray<string>) =>
  reading.sources
    .filter(({ path }) => paths?.includes(path) ?? true)
    .flatMap(({ path, domain, fault, facts }) => {
      const withheld = facts.warnings.filter(
        ({ category, pointer }) =>
          domain === "ledger" && (category === "credential" || (category && pointer !== undefined))
      )
      const [first] = fault?.category ? [fault] : withheld
      return first ? [new SourceFault({ path, fault: first })] : []
    })

export const flagsTooLate = (root: string, input: InitInput) => {
  const flags = givenFields(input).flatMap((field) =>
    field === "accept" || updatingFields.includes(field) ? [] : [flagName(field)]
  )
  if (flags.length === 0) return undefined
  return new SourceConflict({
    message: `${root} is already initialized, so ${flags.join(", ")} cannot apply. Nothing was changed.`,
    hint: `Edit ${manifestPath} or the files that it names, then check the result: awr intake inspect`,
    details: { state: "already_initialized", flags }
  })
}
