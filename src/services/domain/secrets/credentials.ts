// Credentials that are recognizable by their form. No review can approve one.
import { isLocalDefault } from "./defaults.ts"
import { isPlaceholder } from "./placeholders.ts"

export interface Detector {
  readonly signature: string
  /** Global. Its last group, or else the whole match, is the secret. */
  readonly pattern: RegExp
  readonly confirm?: (value: string, match: RegExpExecArray) => boolean
}

/** Words joined by hyphens are a name. A key has digits among its letters, or both cases. */
const isOpaque = (value: string) =>
  (/\d/.test(value) && /[a-z]/i.test(value)) || /[a-z][A-Z].*[a-z][A-Z]|^[^-_.]{20,}$/.test(value)

const isRealKey = (value: string) => !isPlaceholder(value)
const hasOpaqueRun = (value: string) =>
  isRealKey(value) && value.split(/[-_]/).some((run) => run.length >= 10 && isOpaque(run))

const decodesToPair = (value: string) => {
  const pair = /^[!-~]+?:([ -~]+)$/.exec(Buffer.from(value, "base64").toString("latin1"))
  return pair?.[1] !== undefined && isRealKey(pair[1])
}

/** A web address that has ended before a later @, as in `http://localhost:3000?email=a@example.test`. */
const endsBeforeAt = (scheme: string, authority: string) =>
  (/(http|ws)s?$/i.test(scheme) && /^(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?[?#][\w.%[\]-]+=/i.test(authority)) ||
  /^(localhost|127\.0\.0\.1|0\.0\.0\.0):\d{2,5}[^\w:]/.test(authority)

const isUrlPassword = (password: string, { input, index, 0: whole }: RegExpExecArray) => {
  const authority = whole.slice("://".length, -1)
  const after = input.slice(index + whole.length, index + whole.length + 300)
  // A second @ means that the password goes on.
  const host = /^(\[[\da-f:]+\]|[\w-]+(\.[\w-]+)*)(?![^\s/,"']*@)/i.exec(after)?.[0] ?? ""
  return (
    isRealKey(password) &&
    !endsBeforeAt(input.slice(Math.max(0, index - 5), index), authority) &&
    !isLocalDefault(authority.slice(0, -password.length - 1), password, host)
  )
}

/** A manual shows the first line alone, or with a stand-in where the key would be. */
const hasKeyBody = (_: string, { input, index, 0: whole }: RegExpExecArray) => {
  const body = input.slice(index + whole.lastIndexOf("-") + 1, index + 600).split("-----END")[0] ?? ""
  return !/^(`|\s*(\.\.\.|…|<|\[|\$\{))/.test(body) || /[A-Za-z0-9+/]{32}/.test(body)
}

/** The prefix must begin a word. That is checked afterwards, since a pattern that opens with a literal scans far faster. */
const prefixed = (signature: string, prefix: string, body: string, confirm = isRealKey): Detector => ({
  signature,
  pattern: new RegExp(`(?:${prefix})(${body})`, "g"),
  confirm: (value, { input, index }) => !/[A-Za-z0-9]/.test(input.charAt(index - 1)) && confirm(value)
})

export const credentialDetectors: ReadonlyArray<Detector> = [
  prefixed("api_key", "sk-", "[A-Za-z0-9_-]{16,}", hasOpaqueRun),
  prefixed("stripe_key", "[sr]k_live_", "[A-Za-z0-9]{16,}"),
  prefixed("github_token", "gh[pousr]_|github_pat_", "[A-Za-z0-9_]{16,}"),
  prefixed("gitlab_token", "glpat-", "[A-Za-z0-9_-]{20,}"),
  prefixed("npm_token", "npm_", "[A-Za-z0-9]{36}"),
  prefixed("slack_token", "xox[baprs]-", "[A-Za-z0-9-]{10,}"),
  prefixed("aws_access_key", "AKIA|ASIA", "[A-Z0-9]{16}(?![A-Za-z0-9])"),
  prefixed("google_api_key", "AIza", "[A-Za-z0-9_-]{35}"),
  prefixed("jwt", "eyJ", "[A-Za-z0-9_-]{8,2000}\\.[A-Za-z0-9_-]{8,}\\.[A-Za-z0-9_-]{8,}", () => true),
  {
    signature: "private_key",
    pattern: /-----BEGIN (?:[A-Z0-9]+ ){0,3}PRIVATE KEY(?: BLOCK)?-----[A-Za-z0-9+/=\s]*/g,
    confirm: hasKeyBody
  },
  { signature: "url_password", pattern: /:\/\/[^\s:/@]{0,256}:([^\s/@]{1,256})@(?=[\w[])/g, confirm: isUrlPassword },
  { signature: "basic_auth", pattern: /\bBasic +([A-Za-z0-9+/]{8,}={0,2})/gi, confirm: decodesToPair },
  {
    signature: "bearer_token",
    pattern: /\bBearer +([A-Za-z0-9._~+/-]{16,}=*)/gi,
    confirm: (value) => isRealKey(value) && isOpaque(value)
  }
]
