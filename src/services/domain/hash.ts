import { hash } from "node:crypto"

export const sha256 = (content: string | Uint8Array) => hash("sha256", content)

export const fingerprint = (content: string | Uint8Array) => `sha256:${sha256(content)}`

const sortKeys = (_key: string, value: unknown) =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value

export const canonicalJson = (value: unknown) => JSON.stringify(value, sortKeys)

/** Equal values hash alike, whatever the order of their keys. */
export const hashOf = (value: unknown) => sha256(canonicalJson(value))

const crockford = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

/** A ULID-shaped ID that follows from its parts, so that rebuilding the index changes no ID. */
export const derivedId = (...parts: ReadonlyArray<string>) => {
  const digest = hash("sha256", parts.join("\0"), "buffer")
  return Array.from(digest.subarray(0, 26), (byte, at) => crockford.charAt(byte % (at === 0 ? 8 : 32))).join("")
}
