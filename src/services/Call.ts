// What belongs to one call and not to a Layer, which may serve many callers. `invoke` sets these.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Launch } from "./Workspace.ts"
import { Host, knownHosts } from "./domain/hosts/known.ts"

export interface Identity {
  readonly user: string
  readonly agent?: string
  /** The one task that the caller was started for, as by `awr run`. */
  readonly work?: string
  readonly conversation?: { readonly host: string; readonly id: string }
  /** Every host that the environment shows. One that was started from another's shell inherits its variables. */
  readonly hosts?: ReadonlyArray<{ readonly host: Host; readonly id: string | undefined }>
  /** The call comes through an MCP server, whose environment is as it was when the host started it. */
  readonly isServed?: true
  /** The registry client that a call over HTTP comes from. */
  readonly remoteClient?: string
}

/** What an environment says about the caller. */
export const identityIn = (env: Launch["env"]): Identity => {
  const hosts = Host.literals.flatMap((host) => {
    const { conversationVariable = "", presenceVariable = "" } = knownHosts[host]
    return env[conversationVariable] || env[presenceVariable]
      ? { host, id: env[conversationVariable] || undefined }
      : []
  })
  return {
    user: env["USER"] || env["USERNAME"] || "user",
    agent: env["AWR_AGENT"] || undefined,
    work: env["AWR_WORK"] || undefined,
    conversation: hosts.flatMap(({ host, id }) => (id ? { host, id } : []))[0],
    hosts
  }
}

export class CallerIdentity extends Context.Reference<CallerIdentity>()("awr/call/CallerIdentity", {
  defaultValue: (): Identity => identityIn({})
}) {}

export type FreshnessBasis = "source_refresh" | "source_verified_readonly"

/** Whether reads bring the index up to date, or only check that it is. */
export class Freshness extends Context.Reference<Freshness>()("awr/call/Freshness", {
  defaultValue: (): FreshnessBasis => "source_refresh"
}) {}

/** Loading the vocabulary costs several times a whole command, so a program that shows no count turns this off. */
export class ReportsTokenCounts extends Context.Reference<ReportsTokenCounts>()("awr/call/ReportsTokenCounts", {
  defaultValue: (): boolean => true
}) {}

/** How many milliseconds to wait for another process's lock. A first index of a large ledger can hold one for long. */
export class LockTimeout extends Context.Reference<LockTimeout>()("awr/call/LockTimeout", {
  defaultValue: (): number => 60_000
}) {}

/** What a service opens for the call closes with this. Outside a call it closes with the Layer. */
export class CallScope extends Context.Reference<CallScope>()("awr/call/CallScope", {
  defaultValue: (): Scope.Scope | undefined => undefined
}) {}

/** What the user must hear beside a call's answer, whether the call succeeds or not. */
export class Notices extends Context.Reference<Notices>()("awr/call/Notices", {
  defaultValue: (): Array<string> | undefined => undefined
}) {}

export const notify = (text: string) => Effect.map(Notices, (notices) => void notices?.push(text))

/** Moves the notices so far into a JSON answer. */
export const withNotices = <Answer extends object>(answer: Answer, notices: Array<string>) =>
  notices.length === 0 ? answer : { ...answer, notices: notices.splice(0) }
