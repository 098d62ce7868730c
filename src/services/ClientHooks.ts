import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { FileError, InvalidInput, RuleViolation, RunFailed } from "./domain/errors.ts"
import type { Client, HookEvent } from "./domain/hosts/conversations.ts"

/** How the hook was installed, which decides how much the host will take from it. */
export interface Channel {
  readonly client: Client
  /** The host's limit in bytes, where the installation raised it. */
  readonly max_bytes?: number
  /** This handler is number `part` of `parts`, which together carry one text. */
  readonly part?: number
  readonly parts?: number
}

export interface CodexThreads {
  /** Found by ID, never by recency. Nothing when the thread is unknown or has no title. */
  readonly titleOf: (threadId: string) => Effect.Effect<string | undefined>
  /** Creates one thread in the project and waits for its first answer. A title that does not stick is only a note. */
  readonly create: (
    prompt: string,
    title: string | null
  ) => Effect.Effect<
    { readonly thread_id: string; readonly first_answer: string; readonly notes: ReadonlyArray<string> },
    RunFailed
  >
}

/** Speaks each host's dialect. It reads no transcript and draws nothing from what was said. */
export class ClientHooks extends Context.Tag("awr/ClientHooks")<
  ClientHooks,
  {
    /** Refuses a payload from a folder outside the project. A subagent's event is of kind `other`. */
    readonly interpret: (
      client: Client,
      payload: unknown
    ) => Effect.Effect<HookEvent, InvalidInput | RuleViolation | FileError>
    /**
     * This handler's share of the first version that fits the ceiling, which is the lower of 10,000 tokens and the
     * host's own limit. If none fits, the last is abridged, and begins by saying what is missing.
     */
    readonly fit: <E, R>(
      channel: Channel,
      versions: ReadonlyArray<Effect.Effect<string, E, R>>
    ) => Effect.Effect<string | undefined, E, R>
    /** What to print, in the only form that the host accepts for this event. */
    readonly answer: (
      client: Client,
      event: HookEvent,
      context: string | undefined,
      notices?: ReadonlyArray<string>
    ) => string
    /** Starts Codex's app-server, which ends with the scope. */
    readonly codexThreads: Effect.Effect<CodexThreads, RunFailed, Scope>
  }
>() {}
