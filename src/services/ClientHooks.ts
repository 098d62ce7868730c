import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { FileError, InvalidInput, RuleViolation, RunFailed } from "./domain/errors.ts"
import type { Client, HookEvent } from "./domain/hosts/conversations.ts"
import type { Host } from "./domain/hosts/known.ts"
import type { ManagedFile, Wiring } from "./domain/setup/managed-files.ts"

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

export interface HookReply {
  readonly context?: string | undefined
  /** Why the agent should go on instead of stopping. */
  readonly sendBack?: string | undefined
  /** The agent name to add to the call that is about to be made. */
  readonly callerName?: string
}

export interface Delivery {
  /** The host that sent it, which may have loaded another's hooks. */
  readonly client: Client
  readonly isBorrowed: boolean
  readonly event: HookEvent
  /** What to print, in the only form that the host accepts for this event. */
  readonly answer: (reply: HookReply, notices: ReadonlyArray<string>) => string
}

export interface HostSetup {
  /** The first is the host's own. Another host may share any of the rest. */
  readonly files: ReadonlyArray<ManagedFile>
  /** What the user must do before the host runs the hooks. */
  readonly trust: string
  /** In a linked worktree the host reads the main checkout's settings. */
  readonly readsMainCheckout?: true
}

export interface Usage {
  readonly tokens?: number | undefined
  readonly cost_usd?: number | undefined
}

/** How a host works on a prompt from standard input with nobody there, under its own sandbox and permission checks. */
export interface Headless {
  /** It may edit its folder, and run `awr`, which is how AWR is started there, and the project's `checks`. */
  readonly command: (granted: { readonly awr: string; readonly checks: ReadonlyArray<string> }) => {
    readonly argv: ReadonlyArray<string>
    readonly env?: Readonly<Record<string, string>>
  }
  /** What one line of its JSON output adds to the cost. Absent where it reports none. */
  readonly usage?: (event: unknown) => Usage | undefined
}

/** Speaks each host's dialect. It reads no transcript and draws nothing from what was said. */
export class ClientHooks extends Context.Tag("awr/ClientHooks")<
  ClientHooks,
  {
    /** Refuses a payload from a folder outside the project, unless the host says that it was started in this one. */
    readonly interpret: (
      client: Client,
      payload: unknown,
      part: number
    ) => Effect.Effect<Delivery, InvalidInput | RuleViolation | FileError>

    readonly setup: (host: Host, wiring: Wiring) => Effect.Effect<HostSetup>
    /**
     * This handler's share of the first version that fits the ceiling, which is the lower of 10,000 tokens and the
     * host's own limit. If none fits, the last is abridged, and begins by saying what is missing.
     */
    readonly fit: <E, R>(
      channel: Channel,
      versions: ReadonlyArray<Effect.Effect<string, E, R>>
    ) => Effect.Effect<string | undefined, E, R>

    /** Nothing for a host whose headless mode is not tested. */
    readonly headless: (host: Host) => Effect.Effect<Headless | undefined>
    /** Starts Codex's app-server, which ends with the scope. */
    readonly codexThreads: Effect.Effect<CodexThreads, RunFailed, Scope>
  }
>() {}
