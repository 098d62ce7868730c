// What may be a secret, judged by its label or its setting. A person who has looked can approve these.
import type { Detector } from "./credentials.ts"
import { isOrdinary } from "./ordinary.ts"
import { isPlaceholder } from "./placeholders.ts"

const label = String.raw`(api[_ -]?key|access[_ -]?key|private[_ -]?key|secret(?:[_ -]?key)?|token|passw(?:or)?d|passphrase|authorization|密码|口令|令牌|密钥)`
const value = String.raw`("[^"\n]{1,256}"|'[^'\n]{1,256}'|\x60[^\x60\n]{1,256}\x60|[!-~]{1,256})`

const descriptions =
  /^(true|false|null|none|undefined|string|number|boolean|integer|object|required|optional|hashed|hidden|masked|encrypted|enabled|disabled|missing|expired|invalid|unknown|pending|planned|bearer)$/i

/** A path, an address, a call, a variable or a type stands for the value without being it. */
const isReference = (text: string) =>
  /^([.~]{0,2}\/|https?:|[[{(<&*@#])|[A-Za-z][([<]|^[a-z_]+(\.[A-Za-z_]+)+!?$|^[A-Z]+(_[A-Z]+)+$|\.[a-z]{2,4}$/.test(
    text
  )

/** Code that passes a value on: `${API_KEY:-${OTHER}}`, `UUID5(id)`, or a key's prefix with nothing after it. */
const isCode = (text: string) => /^-\$\{|^[A-Z]{3,8}\d\(|^[a-z]+(-[a-z]+\d{0,2})+-$/.test(text)

const isToy = (text: string) =>
  text.length < 6 || "01234567890".includes(text) || /^(abc123|test123|qwerty)$/i.test(text)

/** What precedes a match on its line, as far as a phrase can reach. */
const textBefore = ({ input, index }: RegExpExecArray) =>
  input
    .slice(Math.max(0, index - 60), index)
    .split("\n")
    .at(-1) ?? ""

/** `alone` means that nothing follows it on its line, so that even a plain word is a value and not the start of a sentence. */
const isSecretValue = (written: string, name: string, alone: boolean, before = "") => {
  const quoted = /^(["'`]).*\1$/.test(written)
  const text = quoted ? written.slice(1, -1) : written.replace(/^[*\\"'`]+|[*\\"'`,;.)}\]|]+$/g, "")
  const isPassword = /pass|密码|口令/i.test(name)
  if (!/^[ -~]+$/.test(text) || isToy(text) || isPlaceholder(text) || isReference(text) || descriptions.test(text))
    return false
  const isElided = written.endsWith("...") && text.length < 24 && !isPassword
  const repeatsLabel = text.toLowerCase() === name.toLowerCase()
  if (isElided || repeatsLabel || isCode(text) || isOrdinary(text, name, before)) return false
  if (text.includes(" ")) return isPassword && !written.startsWith("`") && text.split(" ").length <= 5
  // Counts and versions: a token is also a unit of text.
  if (/^[\d.,_~+%-]+[kKmM]?$/.test(text)) return isPassword
  const isMixed = /\d/.test(text) && /[a-z]/i.test(text)
  return isMixed || ((alone || quoted) && (isPassword || text.length >= 12))
}

const isAlone = (match: RegExpExecArray) =>
  /^[ \t|]*(\r?\n|$)/.test(match.input.slice(match.index + match[0].length, match.index + match[0].length + 80))

const labelled: Detector = {
  signature: "labelled_assignment",
  pattern: new RegExp(String.raw`${label}[\\"'\x60*]{0,3}[ \t]{0,8}[:=][* \t]{0,8}${value}`, "gi"),
  confirm: (written, match) => isSecretValue(written, match[1] ?? "", isAlone(match), textBefore(match))
}

const givenValue = new RegExp(String.raw`(?:default|examples?|const|value|enum)["']?[ \t]*:[\s[-]*${value}`, "gi")

const anyField = new RegExp(String.raw`(?<![\w$-])([\w$-]{1,64})["']?[ \t]{0,8}:[\s[-]{0,40}${value}`, "g")
const declaresType = /\btype["']?[ \t]*:[\s["']*(string|apiKey|http|oauth2|openIdConnect)\b/
const describingField =
  /(name|title|description|summary|comment|format|pattern|encoding|algorithm|hash|scheme|type|url|ref|id|version|since)$/i

/** Any field may be added to a schema, so only a value that looks made up to be secret counts there. */
const hasStrayValue = (schema: string, name: string) =>
  declaresType.test(schema) &&
  [...schema.matchAll(anyField)].some(
    ([, field = "", written = ""]) =>
      !describingField.test(field) &&
      /^["']?(?=\S*\d)[^\s"']{10}\S*$/.test(written) &&
      isSecretValue(written, name, false)
  )

/** A schema of a secret field is harmless until a default, an example or an added field gives it a value. */
const inSchema: Detector = {
  signature: "schema_value",
  pattern: new RegExp(String.raw`${label}["']?[ \t]{0,8}:[ \t]{0,8}(?=\{|\r?\n)`, "gi"),
  confirm: (name, { index, input, 0: opening }) => {
    const rest = input.slice(index + opening.length, index + opening.length + 1000)
    const indent = input.slice(input.lastIndexOf("\n", index) + 1, index + 1).search(/\S/)
    const end = rest.startsWith("{")
      ? rest.indexOf("}")
      : rest.search(new RegExp(String.raw`\n {0,${Math.min(indent, 200)}}\S`))
    const schema = rest.slice(0, end === -1 ? undefined : end)
    const isGiven = [...schema.matchAll(givenValue)].some(([, written = ""]) => isSecretValue(written, name, true))
    return isGiven || hasStrayValue(schema, name)
  }
}

const sensitiveName = /(^|_)(KEY|APIKEY|SECRET|TOKEN|PASS|PASSWD|PASSWORD|CREDENTIALS?|AUTH|DSN|SALT|COOKIE)$/

/** Long and mixed, and not a commit or another plain hash. */
const isRandom = (text: string) =>
  /^["']?[A-Za-z0-9+_=]{24,}["']?$/.test(text) && [/\d/, /[a-z]/, /[A-Z]/].every((kind) => kind.test(text))

const variable: Detector = {
  signature: "variable_assignment",
  pattern: new RegExp(String.raw`^[ \t-]{0,40}(?:export +)?([A-Z][A-Z0-9_]{1,80})(?:=|: +)${value}`, "gm"),
  confirm: (written, [, name = ""]) => {
    const sensitive = sensitiveName.exec(name)
    if (!sensitive) return isRandom(written)
    // A name such as PASS_KEY or SECRET_KEY is judged as a whole.
    return /PASS|SECRET/.test(name)
      ? isSecretValue(written, name, true)
      : isSecretValue(written, sensitive[2] ?? "", true, name.slice(0, sensitive.index))
  }
}

const wholeEnvironment: Detector = {
  signature: "environment_listing",
  pattern: /^(?:SHLVL|LOGNAME|OLDPWD|SSH_AUTH_SOCK|LS_COLORS)=\S+/gm
}

const promptLabel = String.raw`(?:private[_ -]?prompts?|私[有密]提示词?)`

const privatePrompt: Detector = {
  signature: "private_prompt",
  pattern: new RegExp(
    String.raw`^#{1,6} +${promptLabel}[ \t]*\r?$\s*(\S.*)|${promptLabel}["'*]{0,2}[ \t]*[:=][ \t]*(\S.*)`,
    "gim"
  ),
  confirm: (_, [, section, field]) => {
    const text = (section ?? field ?? "").replace(/^["']|(?<!["',\s])["',\s]+$/g, "")
    return (
      !text.startsWith("#") && !descriptions.test(text) && !/^(\[(redacted|withheld)\]|\*\*\*|\$\{\w+\}|)$/.test(text)
    )
  }
}

/** Where two match on one line, the earlier one here names it. */
export const reviewableDetectors = {
  environment_dump: [variable, wholeEnvironment],
  labelled_value: [labelled, inSchema],
  private_prompt: [privatePrompt]
}
