import type { ErrorCode } from "../../services/domain/errors.ts"
import { exitCodeOf } from "../runtime/invoke.ts"
import { code, grid, page } from "./markdown.ts"

/** A new error does not type-check until it is here. */
const entries: Record<ErrorCode, readonly [meaning: string, details?: string]> = {
  InvalidInput: [
    "The call is mistaken, or asks for more than a limit allows. For a file that cannot be read as it stands, the exit code is 1 and `location` names the place",
    "location rule repair cycle limit maximum choices"
  ],
  Unsupported: ["There is no such command or format version, or a sandbox forbids what was asked", "rule"],
  NotFound: [
    "What was named does not exist or matches several things, or there is nothing to act on. `state` is `not_initialized` outside a project",
    "state candidates path vanished candidate"
  ],
  RuleViolation: [
    "A safeguard refused: a secret, a path outside the project, a missing consent or grant, or an unsafe packet",
    "rule category policy_version field location repair path errors"
  ],
  SourceUnavailable: ["A source that the manifest names is missing, or cannot be opened", "location rule repair"],
  SourceStale: ["A source differs from the index, and this call may not reindex it", "sources"],
  SourceConflict: [
    "A file, preview or contract is no longer what the call was based on, or something is already in the way",
    "expected actual changed rewritten problems state flags"
  ],
  RevisionConflict: ["The project has moved on from the expected revision. Nothing was written", "expected actual"],
  ClaimConflict: [
    "Someone else holds the work, or the caller does not",
    "work holder session_id claim_id expires_at next_work"
  ],
  DependencyBlocked: ["The work is not ready, as when a dependency is unfinished", "diagnostics"],
  InvalidTransition: [
    "The work, session or workflow is not in a state that allows this step",
    "rule successor wait_id"
  ],
  EvidenceMissing: ["A [gate of completion](../completion.md) is not passed", "gate status problems"],
  ContextIncomplete: ["The context has gaps. It is still returned, beside the error", "issues"],
  BudgetExceeded: ["The mandatory text alone is over the token budget", "required budget"],
  MutationUnsupported: [
    "The ledger is read-only, or this edit cannot be made without harming the rest",
    "rule path line"
  ],
  MutationConflict: ["A key or name is already used for something else"],
  MutationIncomplete: [
    "A ledger write was begun, and how it ended could not be recorded. The next command in its checkout, or `awr proposal recover`, settles it by the file's hash",
    "proposal_id reason write_outcome path cause"
  ],
  RunFailed: ["A command, drill or transfer that AWR ran did not succeed", "step thread_id packet_path"],
  ProtocolUnsupported: ["The host speaks another version of the protocol", "requested supported"],
  CapabilityUnavailable: ["A required capability is unknown or not provided", "unknown unsupported"],
  Storage: [
    "The journal or the index cannot be used: it is busy, damaged, unwritable or out of reach, or the [SQLite binding](../install.md#node-20-and-sqlite) is missing",
    "path cause index_discarded write_outcome"
  ],
  Io: ["A file or process could not be read or written", "path write_outcome"],
  ResponseLost: ["In a [workflow](../workflow.md), the program did not start or gave no usable answer"],
  OutcomeUnknown: [
    "In a [workflow](../workflow.md), a write may or may not have taken effect. Reconcile before going on"
  ],
  Internal: ["A bug in AWR"]
}

/** Codes of the `awr.host` protocol that a script may know, with why each never occurs here. */
const neverReported = {
  proposal_required:
    "No proposal waits for review. An edit is applied, or refused as `MutationUnsupported` with nothing recorded",
  WorkActionIncomplete:
    "A change of status, its event and the release of its claim commit with the write's outcome, so the only gap is `MutationIncomplete`",
  CheckpointIncomplete: "A checkpoint is one transaction: it is saved whole or not at all",
  Json: "Text that is not JSON is `InvalidInput`, with the `rule` `json_syntax` and its `location`"
}

export const errorsPage = () =>
  page(
    "Error reference",
    "A failure has a `code` to branch on, a `message` that gives the cause, a `hint` that gives the next step, and " +
      "`details`. The CLI prints it to standard error, as JSON with `--json`. An MCP tool returns it with `isError`, and " +
      "the `Workflow` import rejects with it as a `WorkflowError`.",
    grid(
      ["Code", "Exit code", "Meaning", "Details may include"],
      Object.entries(entries).map(([name, [meaning, details]]) => [
        code(name),
        String(exitCodeOf({ _tag: name })),
        meaning,
        details?.split(" ").map(code).join(", ") ?? ""
      ])
    ),
    "When `details.write_outcome` is `unknown`, the write may have taken effect: look at `awr event history` before repeating it.",
    "Success exits with 0, SIGINT with 130 and SIGTERM with 143. `awr client hook` must not block its host, so its " +
      "failures exit with 0, or with 1 under `--json`.",
    "## Codes that never occur",
    "A script written for the `awr.host` protocol may also know these. It need not handle them.",
    grid(
      ["Code", "Why"],
      Object.entries(neverReported).map(([name, why]) => [code(name), why])
    )
  )
