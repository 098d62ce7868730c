// AWR_JOURNAL: a path or a server's URL. A URL may hold a password, so no message repeats the setting.
import * as Either from "effect/Either"
import * as Redacted from "effect/Redacted"
import { Storage } from "../../../services/domain/errors.ts"

export interface Server {
  readonly url: Redacted.Redacted
  /** The URL without its password and parameters. */
  readonly place: string
}

/**
 * Any later @ means that a character in the password has ended the user's part too soon. A port that is no number, or
 * an = in the database's name, is a password in the wrong place.
 */
const serverUrl =
  /^(postgres(?:ql)?:\/\/)(?:([^/?#:]*)(?::[^/?#]*)?@)?((?:\[[^\]@]*\]|[^@?#/:]*)(?::\d*)?(?:\/[^@?#=]*)?)(?:\?[^@]*)?$/i
const meantAsServer = /:\/\/|^postgres(ql)?:|\bpassword *=|^[^/\\:]+:[^/\\]*@/i

export const serverIn = (setting = ""): Either.Either<Server | undefined, Storage> => {
  const text = setting.trim()
  if (!meantAsServer.test(text)) return Either.right(undefined)
  const [, scheme, user, address] = serverUrl.exec(text) ?? []
  return scheme
    ? Either.right({ url: Redacted.make(text), place: `${scheme}${user ? `${user}@` : ""}${address}` })
    : Either.left(
        new Storage({
          message: "AWR_JOURNAL is neither a path nor a PostgreSQL URL.",
          hint: "Write it as postgres://USER:[password]@HOST/DATABASE, and percent-encode any / ? # or @ in the password."
        })
      )
}
