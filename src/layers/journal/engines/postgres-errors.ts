// What the driver's failures mean, and what to do about each.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { codeOf, messageOf } from "../../../services/domain/causes.ts"
import { Storage } from "../../../services/domain/errors.ts"

/** Each is matched against "CODE message", since the driver's own errors have no code, and a pooler's all share one. */
const hints: ReadonlyArray<readonly [said: RegExp, hint: string]> = [
  [/^ERR_TLS_CERT_ALTNAME/, "In AWR_JOURNAL, call the server by a name that its certificate lists."],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)/, "Check this machine's clock, or have the server's certificate renewed."],
  [
    /^\w*(SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)|CERT_SIGNATURE)/,
    "To trust it, give the certificate of the authority that signed it in AWR_JOURNAL: sslrootcert=/PATH/ca.crt"
  ],
  [
    /^E[A-Z]+ .*, (open|read)\b/,
    "In AWR_JOURNAL, sslrootcert, sslcert and sslkey take the absolute path of a readable file."
  ],
  [/does not support SSL/, "Turn TLS on at the server. Only on a network that you trust, use sslmode=disable instead."],
  [
    /^(28000 .*no encryption|08P01 SSL required)/,
    "Add sslmode=verify-full to AWR_JOURNAL. If that is refused too, have the server admit this machine."
  ],
  [/^28|SASL|authentication failed/, "Check the user and the password in AWR_JOURNAL."],
  [/^3D|^08P01 no such database/, "Create that database, or correct its name in AWR_JOURNAL."],
  [/^42501/, "The user needs CREATE on the database, and the use of the project's schema."],
  [/^25006/, "That server or user only reads. In AWR_JOURNAL, name the primary and a user who may write."],
  [/^55P03/, "Another writer is holding the journal. Try again."],
  [/^53/, "The server is short of connections, memory or disk space. Try again, or tell whoever runs it."]
]

/** What the driver said. With several addresses for one name, that is what it said of the first. */
const driverError = (failure: unknown): unknown => {
  const cause = failure instanceof Error ? (failure.cause ?? failure) : failure
  return cause instanceof AggregateError ? cause.errors[0] : cause
}

export const storageError = (place: string) => (failure: Cause.Cause<unknown>) => {
  if (Cause.isInterruptedOnly(failure)) return Effect.interrupt
  const cause = driverError(Cause.squash(failure))
  const code = codeOf(cause) ?? ""
  const said = messageOf(cause).replace(/[\s:.]+$/, "")
  return new Storage({
    message: `Cannot use the journal at ${place}: ${said}.`,
    hint:
      hints.find(([pattern]) => pattern.test(`${code} ${said}`))?.[1] ??
      "Check AWR_JOURNAL, the network and the server, then try again. AWR never falls back to a local journal.",
    details: { path: place, cause: code || null }
  })
}

export const outcomeUnknown = ({ message, details }: Storage) =>
  new Storage({
    message: `${message} That was while committing, so the write may have taken effect.`,
    hint: "Repeat it with the same request key, or look before you do: awr event history",
    details: { ...details, write_outcome: "unknown" }
  })
