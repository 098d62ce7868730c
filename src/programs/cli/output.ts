import { withNotices } from "../../services/Call.ts"
import type { Failure } from "../../services/domain/errors.ts"
import type { Reply } from "../runtime/operation.ts"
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

const printError = (terminal: Terminal, failure: Failure, json: boolean) =>
  terminal.error(
    json
      ? jsonLine(failure)
      : printable(`error: ${failure.message} [${failure.code}]\n${failure.hint}`, terminal.colour)
  )

/** Prints what one command has to say, in JSON or as text. Its notices go out with whatever is printed next. */
export const printerFor = (terminal: Terminal) => {
  const notices: Array<string> = []
  const printNotices = () =>
    notices.splice(0).forEach((notice) => terminal.error(printable(`notice: ${notice}`, terminal.colour)))
  return {
    notices,
    printNotices,
    printReply: ({ output, summary, text }: Reply, json: boolean) => {
      if (json) return terminal.out(jsonLine(withNotices(summary ?? output, notices)))
      printNotices()
      printText(terminal, text())
    },
    printFailure: (failure: Failure, json: boolean) => {
      if (!json) printNotices()
      printError(terminal, withNotices(failure, notices), json)
    }
  }
}
