// Turns a URL that was written for libpq into one for the driver, which ignores each parameter that it does not know.
import * as Either from "effect/Either"
import { existsSync } from "node:fs"
import type { Launch } from "../../../services/Workspace.ts"
import { Storage } from "../../../services/domain/errors.ts"

/** Protections that the driver cannot give, each with its variable and the values that insist on nothing. */
const protections: ReadonlyArray<readonly [name: string, variable: string, harmless: ReadonlyArray<string>]> = [
  ["channel_binding", "PGCHANNELBINDING", ["disable", "prefer"]],
  ["gssencmode", "PGGSSENCMODE", ["disable", "prefer"]],
  ["require_auth", "PGREQUIREAUTH", []],
  ["requirepeer", "PGREQUIREPEER", []],
  ["sslcertmode", "PGSSLCERTMODE", ["allow"]],
  ["sslcrl", "PGSSLCRL", []],
  ["sslcrldir", "PGSSLCRLDIR", []],
  ["ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", ["TLSv1", "TLSv1.1", "TLSv1.2"]]
]

/** Where Debian, Red Hat, SUSE, and Alpine and macOS keep the authorities that OpenSSL trusts. */
const systemAuthorities = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem"
]

const refuse = (message: string, hint: string) => Either.left(new Storage({ message, hint }))

export const driverUrl = (url: string, env: Launch["env"]): Either.Either<string, Storage> => {
  const [address = "", query = ""] = url.split(/\?(.*)/s)
  // As in libpq, the last of a name counts.
  const given = Object.fromEntries(new URLSearchParams(query))
  const changed = (changes: Record<string, string>) =>
    Either.right(`${address}?${new URLSearchParams({ ...given, ...changes })}`)

  for (const [name, variable, harmless] of protections) {
    const value = given[name] ?? env[variable]
    if (value && !harmless.includes(value))
      return refuse(
        `AWR's PostgreSQL driver cannot enforce ${name}, so no connection was made.`,
        `${name in given ? `Remove ${name} from AWR_JOURNAL` : `Unset ${variable}`}. With sslmode=verify-full the server still has to prove who it is.`
      )
  }

  const { sslmode = "", sslrootcert, uselibpqcompat } = given
  if (sslrootcert === "system") {
    if (sslmode !== "" && sslmode !== "verify-full")
      return refuse(
        "sslrootcert=system goes only with sslmode=verify-full.",
        "Change sslmode in AWR_JOURNAL, or remove it."
      )
    const file = env["SSL_CERT_FILE"] || systemAuthorities.find((path) => existsSync(path))
    return file
      ? changed({ sslmode: "verify-full", sslrootcert: file })
      : refuse(
          "AWR_JOURNAL has sslrootcert=system, and no file of this system's authorities was found.",
          "Name one in SSL_CERT_FILE, or use sslmode=verify-full alone, which trusts the public authorities that Node knows."
        )
  }
  // The driver takes these for verify-full anyway, but may say so at length on stderr, where errors go as JSON.
  const isAlias = uselibpqcompat !== "true" && ["prefer", "require", "verify-ca"].includes(sslmode)
  return isAlias ? changed({ sslmode: "verify-full" }) : Either.right(url)
}
