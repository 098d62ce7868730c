// Every tool, and the operation behind it. Types, limits and descriptions come from that operation's Schema.
import {
  claimOfSession,
  eventInConversation,
  reindexAtRevision,
  resumeWithClaim,
  type ToolAdapter
} from "./adapters.ts"
import { getOperation, recoverOperation } from "./requests.ts"

export interface ToolEntry {
  /** An operation's name, or one for each value of the argument `action`. */
  readonly operation?: string | Readonly<Record<string, string>>
  /** By default, the operation's. */
  readonly description?: string
  /** The operation's fields that the tool takes. One that ends in ! is required even if the operation can do without. */
  readonly fields?: string
  /** Its fields in the core set, if it belongs there. */
  readonly core?: string
  /** A `keyed` write is one commit, whose receipt a request_id names. An `everyday` one takes a request_id only over HTTP. */
  readonly write?: "keyed" | "everyday" | "plain"
  /** Over HTTP it belongs in the core set as well. */
  readonly remoteCore?: true
  /** Its result holds a context, which the host must not shorten. */
  readonly long?: true
  readonly adapter?: ToolAdapter
}

const caller = "session conversation agent"
const inSession = `${caller} expected_revision`
const checkpoint = "context_hash digest next_action open_loops close_loops changed_entities"
const item = "title summary priority next_action goal acceptance depends_on kind milestone tags"
const accepting = `accept expected_preview reason ${inSession}`

export const toolTable: Readonly<Record<string, ToolEntry>> = {
  start: {
    operation: "start",
    fields: `work new take_over redo carry_over budget ${caller}`,
    core: "work new take_over redo carry_over agent",
    write: "everyday",
    long: true
  },
  save: {
    operation: "save",
    fields: `next did open_loops close_loops ask work request_key ${caller}`,
    core: "next did open_loops close_loops ask work agent",
    write: "everyday"
  },
  stop: {
    operation: "stop",
    fields: `blocked cancel work ${caller}`,
    core: "blocked cancel work agent",
    write: "everyday"
  },
  done: {
    operation: "done",
    fields: `checks confirm work ${caller}`,
    core: "checks confirm work agent",
    write: "everyday"
  },

  add: {
    operation: "add",
    fields: `title criteria after parent priority tags plan ledger request_key ${caller}`,
    core: "title criteria after parent plan agent",
    write: "everyday"
  },
  note: { operation: "note", fields: "text paths forget offset", core: "text paths", write: "everyday" },
  answer: { operation: "answer", fields: `work text question correct ${caller}`, write: "everyday" },
  project_status: {
    operation: "status",
    fields: "view work goal milestone queue offset page_size branch source_sha response_view",
    core: "goal queue offset response_view"
  },
  work_ready: { operation: "ready", fields: "branch limit offset response_view" },
  work_list: { operation: "work list", fields: "status goal limit cursor branch response_view" },
  work_get: { operation: "work show", fields: "work branch source_sha", core: "work" },
  search: { operation: "search", fields: "text kind status work limit offset response_view", core: "text" },

  context_compile: {
    operation: "context compile",
    fields: `work ${caller} detached branch goals paths tags source_sha intent budget checkpoint after_revision`,
    long: true
  },
  work_prepare: {
    operation: "work prepare",
    fields: `work ${caller} branch goals source_sha budget response_view explain`,
    long: true
  },
  work_assess: { operation: "work assess", fields: "work branch explain" },
  completion_prepare: {
    operation: "work prepare-completion",
    fields: "work report evidence_key source_sha level branch"
  },

  work_create: { operation: "work create", fields: `${item} id parent items ledger ${accepting}`, write: "keyed" },
  work_edit: { operation: "work edit", fields: `work ${item} activate ${accepting}`, write: "keyed" },
  work_transition: {
    operation: {
      progress: "work progress",
      block: "work block",
      unblock: "work unblock",
      cancel: "work cancel",
      reopen: "work reopen",
      complete: "work complete"
    },
    description: "Change a work item's status in its ledger. Completing it takes `completion`, from completion_prepare",
    fields: `work reason! next_action summary blocker completion response_view ${inSession}!`,
    write: "keyed"
  },
  work_manage: {
    operation: "work manage",
    fields: `work request_key contract_fingerprint observation ${inSession}`,
    write: "keyed"
  },
  work_graph: { operation: "work graph", fields: "roots branch limit" },

  event_append: {
    operation: "event append",
    fields: "event_type summary work session branch importance payload expected_revision",
    write: "keyed",
    adapter: eventInConversation
  },
  evidence_record: {
    operation: "evidence add",
    fields:
      "external_key evidence_type level summary locator scope work sha256 source_sha command branch verified_at expected_revision",
    write: "keyed"
  },

  session_start: {
    operation: "session start",
    fields: "work! conversation! agent provider model claim ttl_ms branch expected_revision",
    write: "keyed"
  },
  session_get: { operation: "session show", fields: caller },
  session_list: { operation: "session list", fields: "active limit before_revision response_view" },
  session_checkpoint: { operation: "session checkpoint", fields: `${checkpoint} ${inSession}`, write: "keyed" },
  session_claim: {
    operation: { acquire: "work claim", release: "work release" },
    description: "Claim a session's work or renew its lease, or give the claim up",
    fields: `claim ttl_ms ${inSession}!`,
    write: "keyed",
    adapter: claimOfSession
  },
  session_end: { operation: "session end", fields: `outcome! ${inSession}`, write: "keyed" },
  session_resume: {
    operation: "session resume",
    fields: "conversation! agent provider model ttl_ms budget paths tags goals source_sha expected_revision",
    write: "keyed",
    long: true,
    adapter: resumeWithClaim
  },

  session_wait: { operation: "session wait", fields: `question ${checkpoint} ${inSession}`, write: "keyed" },
  session_reply: { operation: "session reply", fields: "wait reply cancel expected_revision", write: "keyed" },
  operation_get: {
    description: "Find out what became of a write that carried a request_id, and get its full result",
    remoteCore: true,
    adapter: getOperation
  },
  operation_recover: {
    description: "Settle an interrupted write by what reached the ledger; it is never run again",
    write: "plain",
    remoteCore: true,
    adapter: recoverOperation
  },
  source_reindex: { operation: "source reindex", write: "keyed", adapter: reindexAtRevision },

  compaction_observe: {
    operation: "session compaction observe",
    fields: `observation policy ${inSession}`,
    write: "keyed"
  },
  compaction_get: { operation: "session compaction inspect", fields: `include_observation ${caller}` },
  compaction_defer: {
    operation: "session compaction defer",
    fields: `observation_event_id ${inSession}`,
    write: "keyed"
  }
}
