import type { Failure } from "../../services/domain/errors.ts"
import { wrapTables } from "./wrap.ts"

export interface Terminal {
  readonly out: (text: string) => void
  readonly error: (text: string) => void
  readonly colour: boolean
  /** The width of the screen, when `out` leads to one. */
  readonly columns?: number | undefined
}

// eslint-disable-next-line no-control-regex -- these are the characters by which a user's text could drive the terminal
const controls = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g

export const harmless = (text: string) => text.replaceAll("\r\n", "\n").replace(controls, "\uFFFD")

/** JSON.stringify escapes only the first 32 of them. The value stays the same. */
const jsonLine = (value: unknown) =>
  `${JSON.stringify(value).replace(controls, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`)}\n`

const printable = (text: string, colour: boolean) => {
  const safe = `${harmless(text.trimEnd())}\n`
  return colour ? safe.replace(/^(#+ .*|Next:|error:|notice:)/gm, "\u001b[1m$1\u001b[0m") : safe
}

export const printText = (terminal: Terminal, text: string) => {
  if (text !== "")
    terminal.out(printable(terminal.columns ? wrapTables(text, terminal.columns) : text, terminal.colour))
}

export const printJson = (terminal: Terminal, value: unknown) => terminal.out(jsonLine(value))

export const printNotices = (terminal: Terminal, notices: ReadonlyArray<string>) =>
  notices.forEach((notice) => terminal.error(printable(`notice: ${notice}`, terminal.colour)))

export const printFailure = (terminal: Terminal, failure: Failure, json: boolean) =>
  terminal.error(
    json
      ? jsonLine(failure)
      : printable(`error: ${failure.message} [${failure.code}]\n${failure.hint}`, terminal.colour)
  )
