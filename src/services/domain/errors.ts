// Every expected failure. Each says what went wrong and, in `hint`, what to do next.
import * as Data from "effect/Data"
import { isAbsolute } from "node:path"
import { pathToFileURL } from "node:url"
import { messageOf } from "./causes.ts"
import { policyVersion, withholdCredentials } from "./secrets/screen.ts"
import type { Diagnostic } from "./sources/facts.ts"

interface Explained<Details = object> {
  readonly message: string
  readonly hint: string
  readonly details?: Details & Readonly<Record<string, unknown>>
}

interface StorageDetails {
  readonly path?: string
  /** The engine's code, such as SQLITE_BUSY. */
  readonly cause?: string | null
  readonly index_discarded?: true
  readonly write_outcome?: "unknown" | "not_recorded"
}

export class InvalidInput extends Data.TaggedError("InvalidInput")<Explained> {}
export class Unsupported extends Data.TaggedError("Unsupported")<Explained> {}
export class NotFound extends Data.TaggedError("NotFound")<Explained> {}
export class RuleViolation extends Data.TaggedError("RuleViolation")<Explained> {}
export class SourceStale extends Data.TaggedError("SourceStale")<Explained> {}
export class SourceConflict extends Data.TaggedError("SourceConflict")<Explained> {}
export class DependencyBlocked extends Data.TaggedError("DependencyBlocked")<Explained> {}
export class ClaimConflict extends Data.TaggedError("ClaimConflict")<Explained> {}
export class MutationUnsupported extends Data.TaggedError("MutationUnsupported")<
  Explained<{ readonly rule?: string }> & {
    /** The entry has room for a status and nothing else. */
    readonly takesOnlyStatus?: boolean
  }
> {}
export class MutationConflict extends Data.TaggedError("MutationConflict")<Explained> {}
export class MutationIncomplete extends Data.TaggedError("MutationIncomplete")<Explained> {}
export class EvidenceMissing extends Data.TaggedError("EvidenceMissing")<Explained> {}
export class ProtocolUnsupported extends Data.TaggedError("ProtocolUnsupported")<Explained> {}
export class CapabilityUnavailable extends Data.TaggedError("CapabilityUnavailable")<Explained> {}
export class ContextIncomplete extends Data.TaggedError("ContextIncomplete")<Explained> {}
export class InvalidTransition extends Data.TaggedError("InvalidTransition")<Explained> {}
export class RunFailed extends Data.TaggedError("RunFailed")<Explained> {}
export class Storage extends Data.TaggedError("Storage")<Explained<StorageDetails>> {}
export class Io extends Data.TaggedError("Io")<Explained<StorageDetails>> {}

export class NotInitialized extends Data.TaggedError("NotInitialized")<{
  readonly root: string
  /** The project, at or above `root`, of whose manifest Git's folder has a copy. */
  readonly former_root?: string | undefined
}> {
  readonly code = "NotFound"
  readonly details = { state: "not_initialized" }
  override get message() {
    return this.former_root === undefined
      ? `${this.root} is not an AWR project: it has no .awr/project.toml.`
      : `${this.former_root} was an AWR project, but it has no .awr/project.toml now.`
  }
  get hint() {
    return this.former_root === undefined
      ? "Set it up: awr setup. Or see what AWR would read, without writing anything: awr init"
      : "If another branch has it, switch to that or merge it. If it was deleted, as by git clean or git stash, bring it back with its history: awr doctor repair restore-manifest"
  }
}

/** A file that cannot be believed as it stands. */
export class SourceFault extends Data.TaggedError("SourceFault")<{
  readonly path: string
  readonly fault: Diagnostic
}> {
  get code() {
    const { category, rule } = this.fault
    if (rule === "source_missing" || rule === "source_unavailable") return "SourceUnavailable"
    return category ? "RuleViolation" : "InvalidInput"
  }
  override get message() {
    return `${placeOf(this.path, this.fault)}: ${this.fault.message}`
  }
  get hint() {
    return this.fault.repair
  }
  get details() {
    const { file = this.path, pointer = null, line = null, column = null, rule, repair, category } = this.fault
    return {
      location: { locator: isAbsolute(file) ? pathToFileURL(file).href : `project://${file}`, pointer, line, column },
      rule,
      repair,
      ...(category && { category, policy_version: policyVersion })
    }
  }
}

export const placeOf = (path: string, { file, line }: Pick<Diagnostic, "file" | "line">) =>
  line === undefined ? (file ?? path) : `${file ?? path}:${line}`

export class BudgetExceeded extends Data.TaggedError("BudgetExceeded")<{
  readonly required: number
  readonly budget: number
}> {
  override get message() {
    return `The mandatory text needs ${this.required} tokens and the budget is ${this.budget}; it is never cut.`
  }
  get hint() {
    return `Ask again with --budget ${this.required}`
  }
  get details() {
    return { required: this.required, budget: this.budget }
  }
}

export class RevisionConflict extends Data.TaggedError("RevisionConflict")<{
  readonly expected: number
  readonly actual: number
}> {
  override get message() {
    return `The project is at revision ${this.actual}, not ${this.expected}. Nothing was written.`
  }
  get hint() {
    return `See what changed with \`awr event history --after-revision ${this.expected}\`, then repeat with the new revision.`
  }
  get details() {
    return { expected: this.expected, actual: this.actual }
  }
}

export type FileError = Io | NotFound | SourceFault

export type AwrError =
  | InvalidInput
  | Unsupported
  | RuleViolation
  | SourceStale
  | SourceConflict
  | DependencyBlocked
  | ClaimConflict
  | MutationUnsupported
  | MutationConflict
  | MutationIncomplete
  | EvidenceMissing
  | ProtocolUnsupported
  | CapabilityUnavailable
  | RevisionConflict
  | ContextIncomplete
  | InvalidTransition
  | RunFailed
  | Storage
  | FileError
  | NotInitialized
  | BudgetExceeded

type CodeOf<Error> = Error extends { code: infer Code } ? Code : Error extends { _tag: infer Tag } ? Tag : never

/** Every code that can be reported. The last two are the host workflow's own. */
export type ErrorCode = CodeOf<AwrError> | "Internal" | "OutcomeUnknown" | "ResponseLost"

/** The form in which every program reports a failure. */
export interface Failure extends Required<Explained> {
  readonly code: string
}

/** A message may quote what it was given, so credentials are taken out here. */
export const explain = (error: AwrError): Failure => ({
  code: "code" in error ? error.code : error._tag,
  message: withholdCredentials(error.message),
  hint: withholdCredentials(error.hint),
  details: JSON.parse(JSON.stringify(error.details ?? {}), (_key, value) =>
    typeof value === "string" ? withholdCredentials(value) : value
  )
})

/** A bug in AWR, reported in the same form and without its stack. */
export const internalFailure = (defect: unknown): Failure => ({
  code: "Internal" satisfies ErrorCode,
  message: `AWR met something it did not expect: ${withholdCredentials(messageOf(defect))}`,
  hint: "This is a bug in AWR. Please report it with the command that you ran.",
  details: {}
})
