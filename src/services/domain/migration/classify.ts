// Who an actor of the earlier history becomes. Whatever is in doubt stays pending.
import { sameHash } from "../completion/documents.ts"
import { escapeRegExp } from "../text/wording.ts"
import type { Delegation } from "./history.ts"
import type { Actor, ActorRole, ImportMark } from "./records.ts"

/** What was found where a delegation says that its proof is. */
export type ProofFile = { readonly sha256: string; readonly text: string } | { readonly unreadable: string }

export interface Claimed {
  readonly id: string
  readonly kind: Actor["kind"]
  readonly roles: ReadonlyArray<ActorRole>
  readonly sessions: ReadonlyArray<Pick<ImportMark, "id" | "started_at" | "ended_at">>
  /** The delegations to it. */
  readonly delegations: ReadonlyArray<Delegation>
}

export interface Witnesses {
  readonly persons: ReadonlySet<string>
  /** By path. */
  readonly proofs: ReadonlyMap<string, ProofFile>
}

const reservedForPeople: ReadonlyArray<ActorRole> = ["owner", "independent_approver"]

/** Scripts without letter case, such as Chinese, often put no space around a name. */
const partOfWord = "[\\p{Cased_Letter}\\d_]"

/** As a whole name: neither `builder-2` nor `builder.old` names `builder`. */
const mentions = (text: string, name: string) => {
  const literal = escapeRegExp(name)
  return new RegExp(`(?<!${partOfWord}[-.]?)${literal}(?![-.]?${partOfWord})`, "u").test(text)
}

const flawOf = ({ person, agent, proof }: Delegation, { persons, proofs }: Witnesses) => {
  if (!persons.has(person)) return `${person}, who delegated to it, is not listed as a person`
  const file = proof && proofs.get(proof.path)
  if (!proof || !file) return `the delegation by ${person} has no proof`
  if ("unreadable" in file) return `its proof cannot be read: ${file.unreadable}`
  if (!sameHash(proof.sha256, file.sha256)) return `${proof.path} does not have the stated SHA-256`
  const unnamed = [person, agent].find((name) => !mentions(file.text, name))
  return unnamed && `${proof.path} does not name ${unnamed}`
}

const covers = ({ granted_at, revoked_at }: Delegation, { started_at, ended_at }: Claimed["sessions"][number]) =>
  granted_at <= started_at && (ended_at ?? Infinity) <= (revoked_at ?? Infinity)

/** The one person who provably answers for all that the agent did, or why there is none. */
const principalOf = ({ delegations, sessions }: Claimed, witnesses: Witnesses) => {
  const flaws = delegations.map((delegation) => flawOf(delegation, witnesses))
  const flaw = flaws.find((it) => it !== undefined)
  const proved = delegations.filter((_, at) => flaws[at] === undefined)
  const [person, rival] = new Set(proved.map(({ person }) => person))
  if (person === undefined) return { doubt: flaw ?? "no delegation names it" }
  if (rival !== undefined) return { doubt: `both ${person} and ${rival} delegated to it` }
  const outside = sessions.find((session) => !proved.some((delegation) => covers(delegation, session)))
  return outside ? { doubt: `no proved delegation covers its session ${outside.id}` } : { person }
}

export const classify = (claimed: Claimed, witnesses: Witnesses): Actor => {
  const { id, kind, roles } = claimed
  const kept = { id, kind, bound_to: null, roles, withheld_roles: [] }
  const pending = (reason: string): Actor => ({
    ...kept,
    classification: "pending_confirmation",
    roles: [],
    withheld_roles: roles,
    reason
  })
  if (kind === "person") return { ...kept, classification: "person_retained", reason: "listed as a person" }
  if (kind === "unrecognized") return pending('not listed with the kind "person" or "agent"')
  const reserved = roles.find((role) => reservedForPeople.includes(role))
  if (reserved) return pending(`an import never makes an agent ${reserved}`)
  const { person, doubt } = principalOf(claimed, witnesses)
  return person === undefined
    ? pending(doubt)
    : { ...kept, classification: "preserved", bound_to: person, reason: `${person} provably delegated to it` }
}
