// Adds a subagent's name to its calls of AWR, since nothing in its shell or its MCP calls tells it from its parent.
import type { HookFields } from "../dialect.ts"

const verbs = "start|save|verify|done|stop|add"

/** Only where a command begins, so that a commit message which mentions awr stays as it is. */
const inShell = new RegExp(
  String.raw`((?:^|[;&|(\n])\s*(?:\S*node\S* +|npx +)?\S*\bawr(?:\.cjs)?['"]? +['"]?(${verbs})['"]?)(?=\s|$|[;&|)])`,
  "g"
)
const asTool = new RegExp(`awr_(${verbs})$`)

const callsIn = (command: string) => {
  const isQuoted = (at: number) => /['"]/.test(command.slice(0, at).replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, ""))
  const text = command.split("<<")[0] ?? ""
  return /--(?:agent|session|conversation)\b|AWR_AGENT=/.test(text)
    ? []
    : [...text.matchAll(inShell)].filter(({ index }) => !isQuoted(index))
}

/** Nothing if the tool's input is no call of AWR, or names its caller already. */
export const unnamedCall = (tool: string, input: HookFields) => {
  const { command, agent } = input
  if (typeof command !== "string") {
    const verb = agent === undefined ? asTool.exec(tool)?.[1] : undefined
    return verb
      ? { startsWork: verb === "start", named: (name: string): HookFields => ({ ...input, agent: name }) }
      : undefined
  }
  const calls = callsIn(command)
  const named = (name: string): HookFields => ({
    ...input,
    command: calls.reduceRight(
      (text, { index, 0: call }) =>
        `${text.slice(0, index + call.length)} --agent ${name}${text.slice(index + call.length)}`,
      command
    )
  })
  return calls.length > 0 ? { startsWork: calls.some(([, , verb]) => verb === "start"), named } : undefined
}
