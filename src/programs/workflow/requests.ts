// The operations that the workflow calls, and how each is spelled as a command line.
import { isRecord } from "effect/Predicate"
import type { Json } from "./api.ts"

type Texts = ReadonlyArray<string>
type View = "summary" | undefined
type Checklist = { checklist: true | undefined }

export interface OperationInputs {
  capabilities: { protocol_version: number }
  "context compile": { work: string; session: string; goals?: Texts }
  "context delta": { work: string; after_revision: number; entity_limit: number }
  "evidence add": Json
  "evidence show": { id: string }
  "execution inspect": { id: string }
  "execution run": { session: string; key: string; purpose: string; wait?: boolean; command: Texts }
  "session checkpoint": Record<"session" | "next_action" | "context_hash" | "digest", string> & {
    open_loops?: Texts
    close_loops?: ReadonlyArray<number>
  }
  "session end": { session?: string }
  "session start": { work: string; claim: true; agent: string; provider: string; model: string }
  "work complete": { work: string; session: string; reason: string; response_view: View; completion: Json } & Checklist
  "work manage": { session: string; work: string; contract_fingerprint: string; observation: Json }
  "work prepare": { work: string; session: string; goals?: Texts; response_view: View }
  "work prepare-completion": Record<"work" | "report" | "evidence_key" | "source_sha" | "level", string> & Checklist
  "work progress": {
    work: string
    session: string
    next_action: string
    reason: string
    response_view: View
  } & Checklist
  "work show": { work: string }
}
type Name = keyof OperationInputs

export interface OperationRequest {
  readonly operation: Name
  readonly input: Json
  /** The fields that make a write safe to repeat. They are apart, because the key is derived from the input. */
  readonly guard?: { readonly request_key: string; readonly expected_revision: number }
}

/** An empty list has no spelling, so it is left out: a receipt must match whichever way the request is repeated. */
export const nonEmpty = <A>(list?: ReadonlyArray<A>): ReadonlyArray<A> | undefined => (list?.length ? list : undefined)

export const request = <N extends Name>(operation: N, input: OperationInputs[N]): OperationRequest => ({
  operation,
  input
})

interface Spelling<Field> {
  readonly positional?: Field
  readonly flags?: ReadonlyArray<Field>
  readonly afterDashes?: Field
  /** What is piped as JSON: one field, or with `true` all that are not flags. */
  readonly stdin?: Field | true
}

/** Request keys and state files hold hashes of these spellings, so not even the order of flags may change. */
const spellings: { readonly [N in Name]: Spelling<keyof OperationInputs[N] & string> } = {
  capabilities: { flags: ["protocol_version"] },
  "context compile": { flags: ["work", "session", "goals"] },
  "context delta": { flags: ["work", "after_revision", "entity_limit"] },
  "evidence add": { stdin: true },
  "evidence show": { afterDashes: "id" },
  "execution inspect": { positional: "id" },
  "execution run": { flags: ["session", "key", "purpose", "wait"], afterDashes: "command" },
  "session checkpoint": { flags: ["session", "next_action", "context_hash", "digest", "open_loops", "close_loops"] },
  "session end": { flags: ["session"] },
  "session start": { flags: ["work", "claim", "agent", "provider", "model"] },
  "work complete": {
    positional: "work",
    flags: ["session", "reason", "response_view", "checklist"],
    stdin: "completion"
  },
  "work manage": { flags: ["session"], stdin: true },
  "work prepare": { positional: "work", flags: ["session", "goals", "response_view"] },
  "work prepare-completion": {
    positional: "work",
    flags: ["report", "evidence_key", "source_sha", "level", "checklist"]
  },
  "work progress": { positional: "work", flags: ["session", "next_action", "reason", "response_view", "checklist"] },
  "work show": { positional: "work" }
}

/** A list repeats its flag, which is named in the singular. */
const itemTypes: Partial<Record<string, (word: string) => unknown>> = {
  goals: String,
  open_loops: String,
  close_loops: Number
}
const flagOf = (field: string) => `--${(itemTypes[field] ? field.slice(0, -1) : field).replaceAll("_", "-")}`

/** `--name=value`, so that no value can be taken for a flag. */
const spellFlag = (field: string, given: unknown) =>
  [given]
    .flat()
    .filter((value) => value !== undefined && value !== false)
    .map((value) => (value === true ? flagOf(field) : `${flagOf(field)}=${value}`))

/** A request as it is sent to another process, and as a state file keeps it. `input` is what is piped. */
export interface SpelledRequest {
  readonly args: Texts
  readonly input?: Json
}

export const spellRequest = ({ operation, input, guard }: OperationRequest): SpelledRequest => {
  const { positional, flags = [], afterDashes, stdin }: Spelling<string> = spellings[operation]
  const others = Object.fromEntries(Object.entries(input).filter(([field]) => !flags.includes(field)))
  const piped = stdin === true ? others : stdin && input[stdin]
  return {
    args: [
      ...operation.split(" "),
      ...(positional ? [input[positional]] : []),
      ...flags.flatMap((field) => spellFlag(field, input[field])),
      ...Object.entries(guard ?? {}).flatMap(([field, value]) => spellFlag(field, value)),
      ...(afterDashes ? ["--", input[afterDashes]].flat() : [])
    ].map(String),
    input: isRecord(piped) ? piped : undefined
  }
}

/** Undoes `spellRequest` for a write that a state file holds. */
export const readSavedRequest = (operation: Name, saved: SpelledRequest): OperationRequest => {
  const { positional, flags = [], stdin }: Spelling<string> = spellings[operation]
  const words = saved.args.slice(operation.split(" ").length)
  const input: Record<string, unknown> = positional ? { [positional]: words.shift() } : {}
  for (const field of flags) {
    const prefix = `${flagOf(field)}=`
    const values = words.filter((word) => word.startsWith(prefix)).map((word) => word.slice(prefix.length))
    const itemType = itemTypes[field]
    input[field] = itemType ? nonEmpty(values.map(itemType)) : words.includes(flagOf(field)) || values[0]
  }
  return { operation, input: { ...input, ...(stdin === true ? saved.input : stdin && { [stdin]: saved.input }) } }
}
