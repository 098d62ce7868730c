import { createHash, timingSafeEqual } from "node:crypto"

/** Digests are of one length, so comparing them tells nothing of a token's. */
export const digestOf = (token: string) => createHash("sha256").update(token).digest()

/** Compares with every client's token, so that the time taken does not depend on which one matches. */
export const bearerOf = <Client extends { readonly tokenDigest: Buffer }>(
  clients: ReadonlyArray<Client>,
  authorization = ""
) => {
  const presented = digestOf(/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? "")
  return clients.filter(({ tokenDigest }) => timingSafeEqual(tokenDigest, presented)).at(0)
}
