// Adds a subagent's name to its calls of AWR, since nothing in its shell or its MCP calls tells it from its parent.
import type { HookFields } from "../dialect.ts"

const verbs = ["start", "save", "verify", "done", "stop", "add"]

/** A here-document with all that follows it, the end of a command, or a word. */
const token = /<<.*|[;&|()\n]|(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s;&|()<'"\\])+/gs
const beforeProgram = /^(?:\w+=.*|(?:.*\/)?node(?:\.exe)?|npx|env|time|then|do|\{)$/s

interface Word {
  readonly text: string
  readonly end: number
}

const commandsIn = (line: string) => {
  const commands: Array<Array<Word>> = [[]]
  for (const { 0: raw, index } of line.matchAll(token)) {
    if (/^(?:<<|[;&|()\n])/.test(raw)) commands.push([])
    else commands.at(-1)?.push({ text: raw.replace(/['"]/g, ""), end: index + raw.length })
  }
  return commands
}

/** Only where awr is the program, so that a commit message which mentions it stays as it is. */
const unnamedVerb = (words: ReadonlyArray<Word>) => {
  const dashes = words.findIndex(({ text }) => text === "--")
  const own = dashes < 0 ? words : words.slice(0, dashes)
  const [program, verb] = own.filter(({ text }) => !beforeProgram.test(text) && text !== "--json")
  const isNamed = own.some(({ text }) => /^(?:--(?:agent|session|conversation)(?:=|$)|AWR_AGENT=)/.test(text))
  return verb && verbs.includes(verb.text) && /(?:^|\/)awr(?:\.cjs)?$/.test(program?.text ?? "") && !isNamed
    ? [verb]
    : []
}

/** Nothing if the tool's input is no call of AWR, or names its caller already. */
export const unnamedCall = (tool: string, input: HookFields) => {
  const { command, agent } = input
  if (typeof command !== "string") {
    const verb = agent === undefined ? verbs.find((it) => tool.endsWith(`awr_${it}`)) : undefined
    return verb
      ? { startsWork: verb === "start", named: (name: string): HookFields => ({ ...input, agent: name }) }
      : undefined
  }
  const calls = commandsIn(command).flatMap(unnamedVerb)
  const named = (name: string): HookFields => ({
    ...input,
    command: calls.reduceRight((line, { end }) => `${line.slice(0, end)} --agent ${name}${line.slice(end)}`, command)
  })
  return calls.length > 0 ? { startsWork: calls.some(({ text }) => text === "start"), named } : undefined
}
