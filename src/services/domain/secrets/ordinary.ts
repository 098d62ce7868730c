// Tells a remark from a secret where both follow a word such as "password" or "token".
import { isDefaultPassword } from "./defaults.ts"

const setOf = (words: string) => new Set(words.trim().split(/\s+/))

/** Algorithms, encodings, standards and types, alone or joined: `argon2id`, `pbkdf2-sha256`, `UInt64`. */
const term =
  /^(argon2(id|i|d)?|[bs]crypt(js)?|pbkdf2|hkdf|hmac|md5|sha(1|2|3|224|256|384|512)?|blake[23][bs]?|aes(128|192|256)?|gcm|cbc|x?chacha20|poly1305|rsa(2048|3072|4096)?|ecdsa|eddsa|(ed|x|curve)25519|secp256[kr]1|[hrep]s(256|384|512)|fernet|base(32|58|62|64)(url)?|hex|utf(8|16)|u[ul]id(v?\d)?|nanoid|jw[tesk]s?|paseto|oauth2?|oidc|saml2?|pkce|[th]?otp|2fa|mfa|rbac|x509|pkcs\d{1,2}|pem|bip(32|39|44)|erc\d{2,4}|rfc\d{3,4}|auth0|zxcvbn|httponly|(local|session)storage|(u?int|float|bytes)(8|16|32|64|128|256)|varchar|secretstr|(cl100|o200)k)$/i

/** A count with its unit, a size of key or a version. */
const measure =
  /^(\d{1,5}(ms|s|sec|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|bits?|bytes?|chars?|px|rem|x|xl|k)|v\d{1,2}|\d{1,3}|1024|2048|3072|4096)$/i

/** What people say about a feature or a field, as opposed to what they set it to. */
const remarks = setOf(`
  implement implemented implementation add added remove removed refactor review reviewed design designed document
  validate validated validation verify verified verification rotate rotated rotation revoke revoked expire expires expiry
  generate generated automatic automatically store stored storage encrypt encryption hash hashing salted plaintext
  configure configured configurable support supported unsupported deprecated complete completed incomplete finished done
  started progress blocked deferred postponed skipped cancelled fixed broken working works failing failed passed passing
  tested untested needed unused unchanged empty unset random later backlog wontfix nullable mandatory minimum maximum
  min max length characters chars bit bits bytes minutes hours days daily weekly monthly quarterly strength policy
  send email link form page screen modal flow endpoint field input header cookie keychain keyring vault environment env
  read write only single use based role scoped short long lived per on in via with not no from base server client side openssl
`)

/** With one of these before it, the label names a feature: "Forgot password", "Hash the password". */
const actions = setOf(`
  forgot forgotten reset change update recover confirm hash hashing rehash salt encrypt validate verify check compare
  store save show hide mask toggle require implement add fix handle support rotate revoke generate remember enter
  invalid wrong incorrect weak missing expired
`)

/** With one of these just before it, a key or a token is no credential: `SORT_KEY`, "Design token". */
const otherSenses = setOf(`
  sort order partition range primary foreign unique composite index cache lookup group row shard routing idempotency
  dedup map object storage state query translation locale i18n message label metadata project issue hot shortcut
  design color colour theme style css spacing size font typography radius shadow semantic background border text
  lexer parser syntax start end stop pad eos bos unk mask special next page cancellation injection
`)

const credentialSenses = setOf(
  "api auth access secret private signing encryption master admin bearer bot jwt session app"
)

/** With one of these before it, a secret is the name of a stored one. */
const stores = setOf("existing kubernetes k8s helm docker github actions tls pull")

const wordsOf = (text: string) =>
  text
    .replace(/([a-z]{2})([A-Z][a-z]{2})/g, "$1 $2")
    .split(/[-_.:/#+,=\s]+/)
    .filter((word) => word !== "")

/** Random letters soon run out of vowels, or mix their cases. */
const isWord = (word: string) => /^([A-Z]?[a-z]{1,15}|[A-Z]{1,15})$/.test(word) && !/[^aeiouy]{6}/i.test(word)
const isTechnical = (word: string) => term.test(word) || measure.test(word)
const isRemark = (word: string) => remarks.has(word.toLowerCase()) || term.test(word)

/** The words that lead up to a label in its phrase or its identifier, nearest first. */
const leadOf = (before: string) =>
  wordsOf(/[\w -]*$/.exec(before.replace(/[*`]/g, ""))?.[0] ?? "")
    .map((word) => word.toLowerCase())
    .filter((word) => !/^(the|a|an|your|their|its)$/.test(word))
    .reverse()

const isWorded = (words: ReadonlyArray<string>) =>
  words.some(isWord) && words.every((word) => isWord(word) || isTechnical(word))

/** A ticket, a date or a stage of the plan. */
const isPlanned = (value: string) =>
  /^([A-Z]{2,10}-\d{1,3}|\d{4}-\d\d-\d\d|([Pp]hase|[Ss]tep|[Ss]print|[Ww]eek)-?\d{1,2})$/.test(value)

/** People make passwords and secrets of words, so it takes the phrase to show that none is meant. */
const isAboutPassword = (value: string, label: string, before: string) => {
  const words = wordsOf(value)
  const lead = leadOf(before)
  const isFeature = lead.slice(0, 2).some((word) => actions.has(word)) || /(忘记|重置|修改|找回|确认)$/.test(before)
  const isName = /secret/i.test(label) && stores.has(lead[0] ?? "")
  const isMessage = value.includes(" ") && /\bpasswords?\b|^(enter|must|at least|please)\b/i.test(value)
  if (isMessage) return isWorded(wordsOf(value.replace(/[?!]$/, "")))
  if (isFeature && isPlanned(value)) return true
  return isWorded(words) && (isName || (isFeature && (!/\d/.test(value) || words.some(isRemark))))
}

/** A part of a name such as `blue500`, `h1`, `user:{id}` or `#1a2b3c`. */
const isNamePart = (word: string) =>
  isWord(word.replace(/\d{1,3}$/, "")) || isTechnical(word) || /^(\d{1,8}|[{<$]+\w+[}>]?|[\da-f]{6})$/i.test(word)

/** Keys and tokens are issued by machines, so words are seldom one unless the label insists. */
const isAboutKey = (value: string, label: string, before: string) => {
  const words = wordsOf(value)
  const [nearest = ""] = leadOf(before)
  const isBare = /^(key|token)$/i.test(label)
  if (isBare && otherSenses.has(nearest)) return words.every(isNamePart)
  const insists = !isBare || credentialSenses.has(nearest)
  return isWorded(words) && (words.some(isRemark) || (!insists && words.length > 1))
}

/** Whether the value is ordinary text under this label. `before` is what precedes the label on its line. */
export const isOrdinary = (value: string, label: string, before: string) => {
  const words = wordsOf(value)
  const isDescription = /[a-z]/i.test(value) && words.every((word) => isRemark(word) || measure.test(word))
  // A word with a number on its end is how many passwords are made, whatever the word.
  const isNumberedWord = /^[a-z]+[^a-z\d]\d{2,}$/i.test(value) && !term.test(words[0] ?? "")
  const isTopic =
    !/pass|密码|口令/i.test(label) && isWord(value) && /[a-z](tion|ment|ing|ity|ance|ence|ly|ed)$/.test(value)
  if ((isDescription && !isNumberedWord) || isTopic || term.test(value) || isDefaultPassword(value)) return true
  const isChosen = /pass|secret|salt|密码|口令|密钥/i.test(label)
  return (isChosen ? isAboutPassword : isAboutKey)(value, label, before)
}
