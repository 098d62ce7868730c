// A checkout's name. Within one clone it is "main" or "worktree NAME"; on a server the clone's name is added.
import { put, type Put } from "./records.ts"

export const inClone = (checkout: string, clone: string | null) => (clone ? `${checkout} on ${clone}` : checkout)

/** Git allows no space in a worktree's name, so one that has a space names its clone already. */
export const lacksClone = (checkout: string) => /^(main|worktree [^ ]+)$/.test(checkout)

/** The same record with its checkouts renamed, or nothing if it names none. */
export const withCheckouts = ({ kind, record }: Put, rename: (checkout: string) => string): ReadonlyArray<Put> => {
  switch (kind) {
    case "session": {
      const { caller } = record
      const checkout = rename(record.checkout)
      // A person is USER@CHECKOUT, and either part may hold an @ of its own.
      const isNamedAfterIt = caller.kind === "person" && caller.name.endsWith(`@${record.checkout}`)
      const name = isNamedAfterIt ? caller.name.slice(0, -record.checkout.length) + checkout : caller.name
      return [put(kind, { ...record, checkout, caller: { ...caller, name } })]
    }
    case "outcome":
      return [put(kind, { ...record, checkout: rename(record.checkout), recorded_in: record.recorded_in.map(rename) })]
    case "source": {
      const checkout = rename(record.checkout)
      return [put(kind, { ...record, checkout, id: `${checkout}/${record.source_id}` })]
    }
    case "placement": {
      const checkout = rename(record.checkout)
      return [put(kind, { ...record, checkout, id: `${checkout}/${record.task}` })]
    }
    case "branch_choice":
      return [put(kind, { ...record, id: rename(record.id) })]
    default:
      return "checkout" in record && record.checkout !== undefined
        ? [{ kind, record: { ...record, checkout: rename(record.checkout) } } as Put]
        : []
  }
}
